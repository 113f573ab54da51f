"""Build blogs of generated text with real engines and themes, as archives for `replay` and `score_crawl`.

Needs Node.js and these Debian packages: wordpress wordpress-l10n wordpress-theme-twentytwenty{one,two,three}
php-cli php-xml mariadb-server jekyll jekyll-theme-minima ruby-jekyll-{archives,paginate,sitemap}.
The other engines and themes are installed in the --tools directory.
"""

import argparse
import io
import json
import re
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

from . import static
from .site import Site, write_file
from .wordpress import build_wordpress

ENGINES = {
    build.__name__.removeprefix("build_"): build
    for build in (
        static.build_hexo,
        static.build_jekyll,
        static.build_pelican,
        static.build_nikola,
        static.build_mkdocs,
        static.build_ablog,
        build_wordpress,
    )
}
NPM = " ".join([*static.HEXO_PLUGINS, "hexo hexo-generator-feed hexo-generator-sitemap jekyll-theme-chirpy"])
PYPI = """pelican[markdown] pelican-sitemap pelican-theme-reflex pelican-theme-smallweb pelican-themeless
pelican-engineering-theme nikola ruamel.yaml mkdocs-material ablog myst-parser pydata-sphinx-theme"""


def install_engines(tools: Path, sites: list[Site]) -> None:
    write_file(tools / "package.json", "{}")
    themes = [f"hexo-theme-{site.theme}" for site in sites if site.engine == "hexo"]
    npm = ["npm", "install", "--ignore-scripts", "--legacy-peer-deps", *NPM.split(), *themes]
    for command in (npm, [sys.executable, "-m", "venv", "venv"], ["venv/bin/pip", "install", *PYPI.split()]):
        subprocess.run(command, cwd=tools, check=True)
    (tools / "installed").touch()


def build_ground_truth(site: Site, files: dict[str, bytes]) -> dict:
    posts = {}
    for number, post in enumerate(site.posts, start=100):  # publish.php numbers posts likewise.
        path_pattern = rf"\?p={number}" if site.has_option("query") else rf"(.*/)?{post.slug}(/index)?"
        [name] = [name for name in files if re.fullmatch(path_pattern + r"\.html", name)]
        if not files[name].strip():
            raise ValueError(f"The theme left {name} empty.")
        labels = {"title": post.title, "text": post.text, "required": bool(post.text)}
        posts[name] = labels | {"author": site.author, "published": f"{post.date:%F}"}
    return {"name": site.name, "seed": site.url + "/", "aliases": [], "undecided": "", "posts": posts}


def write_archive(site: Site, public: Path, archive: Path) -> None:
    selected_paths = (
        path for path in sorted(public.rglob("*")) if re.search(r"\.(html|xml|txt)$|feed", str(path))
    )
    files = {str(path.relative_to(public)): path.read_bytes() for path in selected_paths if path.is_file()}
    files["truth.json"] = json.dumps(build_ground_truth(site, files), ensure_ascii=False).encode()
    with tarfile.open(archive, "w:xz", preset=1) as tar:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("out", type=Path, help="directory for the NAME.tar.xz archives")
    parser.add_argument(
        "--tools", type=Path, default=Path("output/engines"), help="directory for the engines"
    )
    parser.add_argument("--only", default="", metavar="REGEX", help="build just the blogs with such a name")
    arguments = parser.parse_args()
    lines = map(str.split, Path(__file__).with_name("sites.txt").read_text().splitlines()[1:])
    sites = [Site(engine, theme, language, options) for engine, theme, language, *options in lines]
    tools, failed = arguments.tools.resolve(), False
    if not (tools / "installed").exists():
        install_engines(tools, sites)
    arguments.out.mkdir(parents=True, exist_ok=True)
    for site in (site for site in sites if re.search(arguments.only, site.name)):
        directory = tools / "sites" / site.name
        shutil.rmtree(directory, ignore_errors=True)
        directory.mkdir(parents=True)
        try:
            ENGINES[site.engine](site, directory, tools)
            write_archive(site, directory / "public", arguments.out / f"{site.name}.tar.xz")
            print("built", site.name, flush=True)
        except (subprocess.CalledProcessError, ValueError) as error:
            failed = True
            print(f"failed {site.name}: {error} See {directory / 'build.log'}", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
