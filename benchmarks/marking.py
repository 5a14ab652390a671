"""Marking 200 submissions with `rlsim evaluate`, start-up included, and writing the worksheets that they answer."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import rlsim

STUDENTS = 200


def evaluate(name, against, folder):
    began, before = time.perf_counter(), os.times()
    command = [sys.executable, "-m", "rlsim", "evaluate", against, folder, "-o", folder.with_suffix(".csv")]
    subprocess.run(command, check=True, capture_output=True)
    seconds, after = time.perf_counter() - began, os.times()
    processor = after.children_user + after.children_system - before.children_user - before.children_system
    right = folder.with_suffix(".csv").read_text("utf-8").count(".json,true,true")
    print(f"{name:44} {seconds:5.2f} s, {processor:5.2f} s of processor time; {right} of {STUDENTS} optimal")


def main(root):
    for name in "answers", "policies":
        (root / name).mkdir()
    began = time.process_time()
    key = rlsim.homework("four-by-three", root / "week", variants=STUDENTS)
    print(f"{f'{STUDENTS} worksheets with their keys':44} {time.process_time() - began:5.2f} s of processor time")
    exact = rlsim.solve("cliff-walking")
    for each in key.answers:
        policy = dict(rlsim.solve(each.world).policy)
        answers = {"variant": each.variant, "values": each.values, "q": each.q, "policy": policy}
        (root / f"answers/{each.variant}.json").write_text(json.dumps(answers))
        exact.save(root / f"policies/{each.variant}.json")
    rlsim.evaluate("cliff-walking", exact)  # so that the kernels are in the cache
    evaluate("Policies for the cliff", "cliff-walking", root / "policies")
    evaluate("Policy, V and Q, each on its own variant", root / "week/teacher/key.json", root / "answers")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
