# REQUIRES: pytest
# RUN: %cxx -std=c++20 -I%source/lib/Runtime %S/Inputs/Quotas.cpp \
# RUN:   %source/lib/Runtime/ControlGroups.cpp -o %t
# RUN: env QUOTAS=%t %pytest %s
"""The runtime finds a container's quotas, however its control groups are mounted."""

import os
import subprocess

import pytest

V2 = "30 25 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"


def v1(controllers, group="/"):
    return f"31 25 0:27 {group} /sys/fs/cgroup/{controllers} rw - cgroup cgroup rw,{controllers}\n"


def cfs(folder, quota):
    return {f"{folder}/cpu.cfs_quota_us": quota, f"{folder}/cpu.cfs_period_us": 100000}


@pytest.fixture
def quotas(tmp_path):
    def read(mounts, groups, files):
        files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
        files |= {"proc/self/mountinfo": mounts, "proc/self/cgroup": groups}
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")
        return tuple(map(int, subprocess.check_output([os.environ["QUOTAS"], tmp_path]).split()))

    return read


@pytest.mark.parametrize(
    ("limit", "cores"),
    [("max 100000", 0), ("200000 100000", 2), ("250000 100000", 3), ("1000 50000", 1), ("", 0)],
)
def test_v2_container(quotas, limit, cores):
    assert quotas(V2, "0::/", {"cpu.max": limit, "memory.max": "max"}) == (cores, 0)


def test_v2_takes_the_least_of_the_groups_above(quotas):
    files = {
        "a/cpu.max": "300000 100000",
        "a/b/cpu.max": "max 100000",
        "a/b/c/cpu.max": "800000 100000",
        "a/other/cpu.max": "100000 100000",
        "a/memory.max": 9000,
        "a/b/c/memory.max": 5000,
    }
    assert quotas(V2, "0::/a/b/c", files) == (3, 5000)


def test_v1_nested(quotas):
    mounts = v1("cpuset") + v1("cpu,cpuacct") + v1("memory")
    groups = "5:cpuset:/other\n4:cpu,cpuacct:/a/b\n3:memory:/m\n0::/"
    files = cfs("cpu,cpuacct/a", 400000) | cfs("cpu,cpuacct/a/b", -1)
    files |= cfs("cpu,cpuacct/other", 100000) | {"memory/m/memory.limit_in_bytes": 7000}
    assert quotas(mounts, groups, files) == (4, 7000)


def test_v1_with_only_the_containers_group_mounted(quotas):
    files = cfs("cpu", 600000) | cfs("cpu/job", 200000)
    assert quotas(v1("cpu", r"/my\040pods/x"), "1:cpu:/my pods/x/job", files) == (2, 0)


def test_a_mount_of_another_group_does_not_count(quotas):
    assert quotas(v1("cpu", "/pods/x"), "1:cpu:/pods/xy", cfs("cpu", 100000)) == (0, 0)


def test_no_control_groups(quotas):
    assert quotas("", "", {}) == (0, 0)
