"""A wheel and a git URL each give a `blogcrawl` command that works in any directory."""

import site
import sys
from importlib.metadata import distributions

import pytest
from loopback import copy_checkout, read_items, run_program


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_crawls_the_samples(source, tmp_path):
    project = copy_checkout(tmp_path / "project")
    shipped = {
        file.relative_to(project).as_posix() for file in project.glob("blogcrawl/**/*") if file.is_file()
    }
    shipped |= {f"blogcrawl/models/{model.name}" for model in project.glob("models/*")}
    shipped.add("blogcrawl/seeds/blogs.txt")
    (project / "seeds/private.txt").write_text("https://me:hush@a.example/")
    if source == "wheel":
        run_program(sys.executable, "-m", "compileall", "-q", "blogcrawl", cwd=project)
        run_program(
            sys.executable, "-m", "build", "--no-isolation", cwd=project
        )  # Built from the source distribution.
        [requirement] = project.glob("dist/*.whl")
    else:
        run_program("git", "init", cwd=project)
        run_program("git", "add", ".", cwd=project)
        run_program(
            "git",
            "-c",
            "user.name=test",
            "-c",
            "user.email=test@a.example",
            "commit",
            "-m",
            "All",
            cwd=project,
        )
        requirement = f"git+{project.as_uri()}"

    run_program(sys.executable, "-m", "venv", "--without-pip", "venv", cwd=tmp_path)
    [packages] = tmp_path.glob("venv/lib/*/site-packages")
    pip = [sys.executable, "-m", "pip", "--python", "venv/bin/python"]
    run_program(*pip, "install", "--no-deps", "--no-compile", requirement, cwd=tmp_path)
    # Uses this environment's libraries, but not its .pth files, which may name the checkout.
    (packages / "libraries.pth").write_text("\n".join(site.getsitepackages()))
    [installed] = distributions(name="blogcrawl", path=[str(packages)])
    assert {
        str(file) for file in installed.files if "dist-info" not in str(file) and ".." not in str(file)
    } == shipped

    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    run_program(tmp_path / "venv/bin/blogcrawl", "crawl", "blogs", "-o", "posts.jsonl", cwd=elsewhere)
    items = read_items(elsewhere / "posts.jsonl")
    assert (len(items), len({item["blog"] for item in items})) == (9, 3)
