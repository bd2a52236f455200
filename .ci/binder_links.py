"""Write a Binder link for each notebook into the README, from the git remote or a given address."""

import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote, urlsplit

START, END = "<!-- binder links -->", "<!-- end of binder links -->"


def binder_source(address: str) -> str:
    """Binder's name for a repository. A user name or token in the address is left out."""
    if scp := re.fullmatch(r"[\w.-]+@([\w.-]+):(.+)", address):
        address = f"ssh://{scp[1]}/{scp[2]}"
    url = urlsplit(address)
    if url.scheme not in ("https", "http", "ssh", "git") or not re.search(
        r"\.[a-z]{2,}$", url.hostname or ""
    ):
        sys.exit("Binder needs a public repository, not a local one. Use: make binder-links URL=https://…")
    path = url.path.strip("/").removesuffix(".git")
    if url.hostname == "github.com":
        return f"gh/{path}"
    if url.hostname == "gitlab.com":
        return f"gl/{quote(path, safe='')}"
    return "git/" + quote(f"https://{url.hostname}/{path}", safe="")


def write_links(address: str, root: Path) -> None:
    base = f"https://mybinder.org/v2/{binder_source(address)}/HEAD?urlpath=lab/tree/notebooks"
    links = "".join(
        f"- [{path.stem}]({base}/{path.name})\n" for path in sorted(root.glob("notebooks/*.ipynb"))
    )
    before, rest = (root / "README.md").read_text("utf-8").split(START)
    (root / "README.md").write_text(f"{before}{START}\n{links}{END}{rest.split(END)[1]}", "utf-8")


if __name__ == "__main__":
    remote = subprocess.run(["git", "remote", "get-url", "origin"], capture_output=True, text=True).stdout
    write_links((sys.argv[1:] or [remote.strip()])[0], Path.cwd())
