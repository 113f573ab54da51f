"""Maps the top-level models/ and seeds/ into the package, so that each is stored once."""

from setuptools import find_packages, setup

DATA_DIRECTORIES = {"blogcrawl.models": "models", "blogcrawl.seeds": "seeds"}

setup(
    packages=[*find_packages(include=["blogcrawl*"]), *DATA_DIRECTORIES],
    package_dir=DATA_DIRECTORIES,
    # Other files in these two directories belong to the user, and a seed list may contain passwords.
    package_data={
        "blogcrawl": ["**/*"],
        "blogcrawl.models": ["*.model", "*.npz"],
        "blogcrawl.seeds": ["blogs.txt"],
    },
    exclude_package_data={"": ["*.pyc"]},
    include_package_data=False,
)
