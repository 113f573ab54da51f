<?php
// Installs the WordPress in ./www and publishes what ./site.json describes.
define('WP_INSTALLING', true);
define('WP_SITEURL', json_decode(file_get_contents('site.json'))->url);
require 'www/wp-load.php';
require 'www/wp-admin/includes/upgrade.php';
wp_install($site->title, 'owner', 'owner@blog.example', true, '', '', $site->locale);
wp_set_current_user(wp_update_user(['ID' => 1, 'display_name' => $site->author]));
kses_remove_filters();
array_map(fn($id) => wp_delete_post($id, true), [1, 2, 3]);
switch_theme($site->theme);
update_option('posts_per_page', 6);
update_option('date_format', ['' => 'F j, Y', 'ja' => 'Y年n月j日', 'ru_RU' => 'd.m.Y'][$site->locale] ?? 'j. F Y');
update_option('permalink_structure', $site->permalinks);
delete_option('rewrite_rules');
foreach ($site->entries as $number => $entry) {
    $id = wp_insert_post(wp_slash([
        'import_id' => 100 + $number, 'post_type' => $entry->tags ? 'post' : 'page', 'post_status' => 'publish',
        'post_name' => $entry->slug, 'post_title' => $entry->title, 'post_content' => $entry->html,
        'post_date' => $entry->date, 'tags_input' => $entry->tags,
    ]));
    foreach ($entry->comments as $day => $comment) {
        wp_insert_comment([
            'comment_post_ID' => $id, 'comment_content' => $comment,
            'comment_author' => ['Odile Marsh', 'pk', 'Henrik Vale', 'Sunniva'][$day],
            'comment_date' => date('Y-m-d H:i:s', strtotime($entry->date) + 86400 * ($day + 2)),
        ]);
    }
}
