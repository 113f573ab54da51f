"""Debian's WordPress and MariaDB, installed in a temporary directory and served on loopback."""

import getpass
import json
import shutil
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from loopback import find_free_port, is_listening, run_daemon, run_program

PRETTY_PERMALINKS = "/%year%/%monthnum%/%postname%/"
PLAIN_PERMALINKS = ""
INSTALL_SCRIPT = """
define('WP_INSTALLING', true);
require 'www/wp-load.php';
require 'www/wp-admin/includes/upgrade.php';
wp_install('River Notes', 'owner', 'owner@blog.example', true);
wp_delete_post(1, true);  // The sample page stays, and must not become an item.
switch_theme($argv[1]);
update_option('permalink_structure', $argv[2]);
delete_option('rewrite_rules');
"""
# As with Apache, only a site with pretty permalinks has rules that send every path to WordPress.
ROUTER_SCRIPT = """<?php
file_put_contents(dirname(__DIR__) . '/requests.log', $_SERVER['REQUEST_URI'] . "\\n", FILE_APPEND);
if (%s || in_array(strtok($_SERVER['REQUEST_URI'], '?'), ['/', '/index.php'])) {
    require __DIR__ . '/index.php';
} else {
    http_response_code(404);
}
"""
PUBLISH_SCRIPT = """
foreach ($input as $post) {
    if ($existing = get_page_by_path($post['post_name'], OBJECT, 'post')) {
        wp_update_post(['ID' => $existing->ID] + $post);
    } else {
        $id = wp_insert_post($post + ['post_status' => 'publish', 'tags_input' => ['river', 'town']]);
        wp_insert_comment(['comment_post_ID' => $id, 'comment_content' => 'A remark from a reader.']);
    }
}
"""
INSERT_SCRIPT = """
$wpdb->query('BEGIN');
foreach ($input as $post) {
    $dates = array_fill_keys(['post_date_gmt', 'post_modified', 'post_modified_gmt'], $post['post_date']);
    $wpdb->insert($wpdb->posts, $post + $dates + ['guid' => home_url("/?guid={$post['post_name']}")]);
}
$wpdb->query('COMMIT');
"""


@dataclass
class WordPressSite:
    url: str
    directory: Path

    def run_php(self, script, value=None):
        """Run `script` inside WordPress as its administrator, with `value` in `$input`."""
        (self.directory / "input.json").write_text(json.dumps(value))
        prologue = "require 'www/wp-load.php'; wp_set_current_user(1);"
        prologue += "$input = json_decode(file_get_contents('input.json'), true);"
        return run_program("php", "-r", prologue + script, cwd=self.directory)

    def publish(self, articles, **columns):
        """Add or update posts as the editor does. A new post gets two tags and a comment."""
        self.run_php(PUBLISH_SCRIPT, [convert_article(article) | columns for article in articles])

    def insert(self, articles):
        """Add posts by SQL, which is much faster than `publish`."""
        self.run_php(INSERT_SCRIPT, list(map(convert_article, articles)))

    def install_plugin(self, script):
        """Make WordPress run `script` on every request, instead of any earlier script."""
        (self.directory / "www/wp-content/mu-plugins").mkdir(exist_ok=True)
        (self.directory / "www/wp-content/mu-plugins/test.php").write_text(f"<?php {script}")

    def pop_requests(self):
        """Return the paths that have been requested since the last call."""
        log = self.directory / "requests.log"
        paths = log.read_text().splitlines()
        log.unlink()
        return paths


def convert_article(article):
    return {
        "post_name": article.slug,
        "post_title": article.title,
        "post_content": article.html,
        "post_author": 1,
        "post_date": f"{article.published:%F %T}",
    }


@contextmanager
def serve_wordpress(directory, theme, permalinks):
    port = find_free_port()
    site = WordPressSite(f"http://127.0.0.1:{port}", directory)
    (directory / "url").write_text(site.url)
    ignored_files = shutil.ignore_patterns(".htaccess", "languages")
    shutil.copytree("/usr/share/wordpress", directory / "www", ignore=ignored_files)
    shutil.copy(Path(__file__).with_name("wp-config.php"), directory / "www")
    options = ["--no-defaults", f"--datadir={directory}/data", "--innodb-log-file-size=4M"]
    run_program("mariadb-install-db", *options, cwd=directory)
    options += [f"--socket={directory}/db.sock", "--skip-networking", "--skip-grant-tables"]
    options += [f"--user={getpass.getuser()}"]
    php = ["php", "-d", "opcache.enable_cli=1", "-d", "opcache.revalidate_freq=0", "-S", f"127.0.0.1:{port}"]
    php += ["-t", "www", "www/router.php"]
    (directory / "www/router.php").write_text(ROUTER_SCRIPT % ("true" if permalinks else "false"))
    with (
        run_daemon("/usr/sbin/mariadbd", *options, cwd=directory, is_ready=(directory / "db.sock").exists),
        run_daemon(*php, cwd=directory, is_ready=partial(is_listening, port)),
    ):
        run_program("php", "-r", INSTALL_SCRIPT, theme, permalinks, cwd=directory)
        yield site
