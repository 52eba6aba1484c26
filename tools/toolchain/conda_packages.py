"""Solves a file of conda specs, then installs them in PREFIX or, without one, prints exact pins.

usage: conda_packages.py SPECS [PREFIX]
"""

import asyncio
import os
import sys
from pathlib import Path

import rattler

# The oldest supported machine, so that the solution does not depend on this one.
MACHINE = {"__glibc": "2.28", "__linux": "4.18", "__unix": "0"}


async def main(specs: str, prefix: str | None = None) -> None:
    records = await rattler.solve(
        [os.environ.get("OPGAUGE_CONDA_CHANNEL", "conda-forge")],
        [line for line in Path(specs).read_text().splitlines() if line and not line.startswith("#")],
        virtual_packages=[
            rattler.GenericVirtualPackage(
                rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0")
            )
            for name, version in MACHINE.items()
        ],
    )
    if prefix:
        await rattler.install(records, prefix, show_progress=False)
    else:
        print(*sorted(f"{record.name.normalized} =={record.version}" for record in records), sep="\n")


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
