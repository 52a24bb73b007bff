"""Every study, at the usual size and with ten times the rows; then the gain from a second core."""

import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import annsim
from tests.benchmarks.usual import ROWS, command_seconds, processor_seconds, usual_project

STUDIES = ("response", "optimise", "importance", "crossval", "race", "sweep", "compare")


def every_study(folder):
    tiny, projects = usual_project(100, 3), [usual_project(ROWS), usual_project(10 * ROWS)]
    for number, project in enumerate(projects):
        project.save(Path(folder, f"{number}.annsim"))
    command_seconds("study response 0.annsim", folder)  # which leaves the byte code
    print(f"\nProcessor seconds with default options, {projects[0].network.sizes} by trainlm")
    print(f"  {'':12}{'Python':>10}{'10 × rows':>10}{'command':>10}{'10 × rows':>10}")
    for kind in STUDIES:
        annsim.study(tiny, kind)  # which loads the compiled code
        times = [processor_seconds(annsim.study, project, kind) for project in projects]
        times += [command_seconds(f"study {kind} {number}.annsim", folder) for number in (0, 1)]
        print(f"  {kind:12}" + "".join(f"{each:10.2f}" for each in times), flush=True)


def on_cores(project, kind, cores):
    with ThreadPoolExecutor(cores) as executor:
        started = time.perf_counter()
        annsim.study(project, kind, executor=executor)
        return time.perf_counter() - started


def second_core():
    print("\nSeconds by the clock, the better of two rounds")
    committee = usual_project(hidden=40, rule="committee", trainer="trainbr", epochs=80)
    for project, kind in ((usual_project(), "sweep"), (committee, "crossval")):
        times = [on_cores(project, kind, cores) for cores in (1, 2, 1, 2)]
        one, two = min(times[::2]), min(times[1::2])
        title = f"{kind}, {project.stage.rule.name}"
        print(f"  {title:22}{one:7.2f} s on one core{two:7.2f} s on two{one / two:6.2f} ×")


def main():
    with TemporaryDirectory() as folder:
        every_study(folder)
    second_core()
