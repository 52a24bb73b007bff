"""Opening a table or a project of a million cells, and one of ten times as many."""

import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np
import xlsxwriter

from annsim.data.dataset import Dataset
from annsim.data.readers.read import as_table, read_table
from annsim.project.file import load
from annsim.project.project import Project

N_COLUMNS = 10
NAMES = [f"x{number}" for number in range(1, N_COLUMNS + 1)]


def numbers(n_rows):
    return np.random.default_rng(0).normal(500, 400, (n_rows, N_COLUMNS)).round(4)


def write_plain(path, n_rows):
    np.savetxt(path, numbers(n_rows), "%.4f", ",", header=",".join(NAMES), comments="")


def write_untidy(path, n_rows):
    """GBK, a title, units, semicolons, decimal commas, percentages, categories and gaps."""
    lines = ["试验结果", "", ";".join(["编号", "类型", *NAMES[2:]]), ";;" + "mm;" * 7 + "%"]
    for number, row in enumerate(numbers(n_rows)[:, 2:].tolist(), 1):
        cells = [str(value).replace(".", ",") for value in row]
        if number % 50 == 0:
            cells[number // 50 % 7] = "NA"
        lines.append(";".join([str(number), "甲乙丙"[number % 3], *cells]) + "%")
    path.write_text("\r\n".join(lines), "gbk")


def write_workbook(path, n_rows):
    with xlsxwriter.Workbook(path, {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        for place, row in enumerate([NAMES, *numbers(n_rows).tolist()]):
            sheet.write_row(place, 0, row)


def seconds_to_open(path):
    start = time.process_time()
    Dataset.prepare(read_table(path))
    return time.process_time() - start


def cost(path):
    """The median processor time to read and split a table, and Python's peak megabytes."""
    seconds = np.median([seconds_to_open(path) for _ in range(3)])
    tracemalloc.start()
    Dataset.prepare(read_table(path))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak / 1e6


def print_project_times(path, shape):
    project = Project(data=Dataset.prepare(as_table(np.random.default_rng(0).normal(size=shape))))
    start = time.process_time()
    project.save(path)
    saved = time.process_time()
    load(path)
    times = f"saved in {saved - start:.2f} s, opened in {time.process_time() - saved:.2f} s"
    print(f"A project of {shape[0]:,} × {shape[1]} cells is {times}")


def main():
    files = {
        "plain.csv": (write_plain, 100_000),
        "untidy.csv": (write_untidy, 100_000),
        "book.xlsx": (write_workbook, 10_000),
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, (write, n_rows) in files.items():
            path = Path(folder) / name
            write(path, 100)
            cost(path)  # so that imports are not timed
            costs = []
            for rows in (n_rows, 10 * n_rows):
                write(path, rows)
                seconds, megabytes = cost(path)
                costs.append((seconds, megabytes))
                print(f"{name:11}{rows * N_COLUMNS:12,} cells{seconds:7.2f} s{megabytes:7.0f} MB")
            times, memory = np.divide(costs[1], costs[0])
            print(f"{name:11}ten times the rows: {times:.1f}× the time, {memory:.1f}× the memory")
        for shape in ((10_000, 78), (10_000, 784), (1_000_000, 10)):
            print_project_times(Path(folder) / "project.annsim", shape)
