"""Make the folder that `openenv validate` and `openenv push` take.

python deploy/stage.py NEW_FOLDER

A push uploads all that is in its folder, which in a checkout would include runs and records of calls. This
one holds what .dockerignore lets into the image, and the files that OpenEnv wants at the top.
"""

import shutil
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
SPACE_HEADER = "---\ntitle: evaleco\nsdk: docker\napp_port: 8000\nbase_path: /play\ntags: [openenv]\n---\n\n"


def stage(folder: Path) -> None:
    root = HERE.parent
    let_in = [
        line[1:] for line in (root / ".dockerignore").read_text("utf-8").splitlines() if line[:1] == "!"
    ]
    (folder / HERE.name).mkdir(parents=True)
    for name in (*let_in, "Dockerfile", f"{HERE.name}/probe.json"):
        if (root / name).is_dir():
            shutil.copytree(root / name, folder / name, ignore=shutil.ignore_patterns(".*", "__pycache__"))
        else:
            shutil.copy(root / name, folder / name)
    shutil.copy(HERE / "client.py", folder)
    (folder / "__init__.py").touch()
    (folder / "README.md").write_text(SPACE_HEADER + (root / "README.md").read_text("utf-8"), "utf-8")


if __name__ == "__main__":
    if len(sys.argv) != 2 or Path(sys.argv[1]).exists():
        sys.exit("Name one folder that does not exist yet: python deploy/stage.py NEW_FOLDER")
    stage(Path(sys.argv[1]))
