"""Debian's packages as a source of real manuals."""

import subprocess


def unpacked(package, folder):
    """The folder with a package's files. The package is fetched the first time."""
    root = folder / package
    if not root.exists():
        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run(["apt-get", "download", "-qq", package], cwd=folder, check=True)
        subprocess.run(["dpkg", "-x", max(folder.glob(f"{package}_*.deb")), root], check=True)
    return root
