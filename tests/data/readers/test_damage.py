"""A damaged or outsized table gives a sentence or a table: no traceback, crash or hang.

ANNSIM_DAMAGE_CASES sets how many damaged copies of each format are tried.
"""

import io
import os
import random
import struct
import subprocess
import sys
import zipfile
import zlib
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse
import xlsxwriter

from annsim.data.readers.options import ROW_CHOICES
from annsim.data.readers.read import read
from annsim.data.readers.source import DataFile, ReadOptions
from annsim.errors import InputError

FILES = Path(__file__).parent / "files"
N_CASES = int(os.environ.get("ANNSIM_DAMAGE_CASES", "120"))
TEXT = 'Trials\n\nid;温度;kind;y\n;°C;;%\n1;20,5;"soft";3%\n'
TEXT += "2;1.200,5;hard;?\n3;19;Soft;−4\nTotal;;;7\n"
SCRIPT = "P = [-1:.1:1; linspace(0,1,21)]; % x\nT = sin(pi*P(1,:)).^2' + [1 2]*ones(2,1);\n"
SLIPS = [*"\"',;\t\r\n\0 =%()[]:^-.e", "1e999", "9" * 12, "inf", "²", "٣", "\ufeff", "1_0", "end"]


def mat(**options):
    stream = io.BytesIO()
    variables = {"P": np.arange(12.0).reshape(2, 6), "T": np.arange(6.0)[None]}
    if "format" not in options:
        variables["s"] = {"words": np.array([["a"], ["b"], [1.0]], object), "name": "ab"}
        variables["S"] = scipy.sparse.csc_array(np.eye(2, 6))
    scipy.io.savemat(stream, variables, **options)
    raw = stream.getvalue()
    return raw if "format" in options else b"MATLAB 5.0".ljust(116) + raw[116:]  # without the date


WHOLE = {
    "a.csv": TEXT.encode(),
    "gbk.csv": TEXT.replace("−", "-").replace(",", ".").replace(";", ",").encode("gbk"),
    "a.txt": TEXT.replace(";", "\t").encode("utf-16"),
    "a.dat": b" 1.5  2 \t3\r 4  5e-1 \t6\r 7  8 \t9\r",
    "a.m": SCRIPT.encode(),
    "b.dat": b"# Rig 2\n# Load (N)  gap  y\n1.0D+01 2 3\n4 5 6.5\n7 8 9\nMean 5 6\n",
    "shown.m": b"P =\n\n   0   0   1\n   0   1   0\n\nT =\n\n   0   1   1\n",
    "v4.mat": mat(format="4"),
    "v6.mat": mat(),
    "v7.mat": mat(do_compression=True),
    **{path.name: path.read_bytes() for path in sorted(FILES.glob("trials.*"))},
}


def repacked(raw, change):
    stream = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(raw)) as old, zipfile.ZipFile(stream, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return stream.getvalue()


def damaged(raw, chance):
    if raw.startswith(b"PK") and chance.random() < 0.7:  # within, where no checksum notices
        part = chance.choice(["sheet2", "content", "sharedStrings", "workbook"])
        return repacked(raw, lambda name, xml: damaged(xml, chance) if part in name else xml)
    data = bytearray(raw)
    for _ in range(chance.choice([1, 1, 2, 8])):
        at, way = chance.randrange(len(data) + 1), chance.random()
        if way < 0.45:
            data[at : at + 1] = [chance.randrange(256)]
        elif way < 0.8:
            data[at : at + chance.randrange(2)] = chance.choice(SLIPS).encode()
        elif way < 0.95:
            data[at:at] = data[max(at - chance.randrange(40), 0) : at]
        else:
            del data[at:]
    return bytes(data)


@pytest.mark.parametrize("name", WHOLE)
def test_a_damaged_file_gives_a_table_or_a_sentence(name):
    assert read(DataFile(name, WHOLE[name]), ReadOptions()).table.n_rows >= 3
    for seed in range(N_CASES):
        chance = random.Random(f"{name} {seed}")
        rows = {name: chance.choice([None] * 9 + [0, 1, 3, 99]) for name in ROW_CHOICES}
        reading = ReadOptions(transpose=seed % 7 == 0, **rows)
        try:
            assert read(DataFile(name, damaged(WHOLE[name], chance)), reading).table.n_rows, seed
        except InputError as error:
            assert str(error).endswith("."), seed


def far_apart_xlsx():
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream) as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, 1)
        sheet.write(5000, 16383, 2)
    return repacked(stream.getvalue(), lambda _name, xml: xml.replace(b"A1:XFD5001", b"A1:A1"))


def repeating_ods():
    cell = b'<table:table-cell table:number-columns-repeated="900" office:value-type="float" '
    row = b'<table:table-row table:number-rows-repeated="90000">' + cell + b'office:value="1"/>'
    more = row + b"</table:table-row></table:table>"
    return repacked(WHOLE["trials.ods"], lambda _name, xml: xml.replace(b"</table:table>", more, 1))


def declared_mat(compress):
    array = struct.pack(
        "<IIIIIIiiHH4sII", 6, 8, 6, 0, 5, 8, 30_000, 3_000, 1, 1, b"X", 9, 72 * 10**7
    )
    element = struct.pack("<II", 14, 72 * 10**7 + 48) + array
    if compress:
        packed = zlib.compress(element)
        element = struct.pack("<II", 15, len(packed)) + packed
    return WHOLE["v6.mat"][:128] + element


OUTSIZED = {
    "far.xlsx": far_apart_xlsx,
    "repeats.ods": repeating_ods,
    "v4.mat": lambda: struct.pack("<5i2s", 0, 30_000, 3_000, 0, 2, b"X"),
    "v6.mat": lambda: declared_mat(compress=False),
    "v7.mat": lambda: declared_mat(compress=True),
    "range.m": lambda: b"P = 1:1e9",
    "outer.m": lambda: b"P = (1:1e4)' * (1:1e4)",
    "long.csv": lambda: b"1,2,3,4,5,6,7,8,9,0\n" * 2_000_001,
}
REFUSE_ALL = """
import sys, annsim
for path in sys.argv[1:]:
    try:
        annsim.read_table(path)
    except annsim.InputError as error:
        print("limit of 20,000,000" in str(error), path)
print(next(line.split()[1] for line in open("/proc/self/status") if "VmHWM" in line))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it asks Linux for the peak memory")
def test_an_outsized_table_is_refused_before_the_memory_is_taken(tmp_path):
    for name, make in OUTSIZED.items():
        (tmp_path / name).write_bytes(make())
    command = [sys.executable, "-c", REFUSE_ALL, *(str(tmp_path / name) for name in OUTSIZED)]
    *said, kilobytes = subprocess.check_output(command, text=True, timeout=120).splitlines()
    assert said == [f"True {tmp_path / name}" for name in OUTSIZED]
    assert int(kilobytes) < 300_000  # 20 million cells would take over twice that


def test_cells_that_are_only_coloured_do_not_count_towards_the_limit():
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream) as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["x", 1.5, 2.5])
        sheet.write_blank(900_000, 900, None, book.add_format({"bg_color": "red"}))
    assert read(DataFile("book.xlsx", stream.getvalue()), ReadOptions()).table.n_rows == 2
