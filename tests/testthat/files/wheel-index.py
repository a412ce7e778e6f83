"""Usage: wheel-index.py FOLDER. Writes stand-ins for pip's index, in default/, and PyTorch's.

Only the wheel of pip is real: it is packed from this interpreter's own.
"""

import sys
import zipfile
from pathlib import Path

import pip


def add_wheel(index, name, version, files, needs=()):
    project = Path(sys.argv[1], index, name.replace("_", "-"))
    project.mkdir(parents=True, exist_ok=True)
    stem = f"{name.replace('-', '_')}-{version}"
    wheel = project / f"{stem}-py3-none-any.whl"
    metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
    metadata += "".join(f"Requires-Dist: {need}\n" for need in needs)
    record = {
        "METADATA": metadata,
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "RECORD": "",
    }
    with zipfile.ZipFile(wheel, "w") as archive:
        for path, content in files.items():
            archive.writestr(path, content)
        for path, content in record.items():
            archive.writestr(f"{stem}.dist-info/{path}", content)
    # PyTorch's index serves the metadata beside each wheel, and old pips misread it there.
    Path(f"{wheel}.metadata").write_text(metadata)
    with open(project / "index.html", "a") as page:
        page.write(f'<a href="{wheel.name}" data-dist-info-metadata="true">{wheel.name}</a>\n')


home = Path(pip.__file__).parent
files = [path for path in home.rglob("*") if path.is_file() and path.suffix != ".pyc"]
contents = {str(path.relative_to(home.parent)): path.read_bytes() for path in files}
add_wheel("default", "pip", pip.__version__, contents)
for version in ["12.4.127", "12.9.27"]:
    for part, header in [("cccl", "nv/target"), ("nvcc", "crt/host_config.h")]:
        path = f"nvidia/cuda_{part}/include/{header}"
        add_wheel("default", f"nvidia-cuda-{part}-cu12", version, {path: version})

needs = ["typing-extensions>=4.10.0", "nvidia-nccl-cu12==2.21.5"]
add_wheel("cu124", "torch", "2.6.0", {"torch/version.py": ""}, needs)
add_wheel("cu124", "typing_extensions", "4.12.2", {"typing_extensions.py": ""})
add_wheel("cu124", "nvidia-nccl-cu12", "2.21.5", {"nvidia/nccl/include/nccl.h": ""})
