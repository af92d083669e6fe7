"""Other machines: two nodes on a bridge, each with a real sshd and slurmd. Needs in_namespaces."""
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

BUILD = Path(os.environ.get("COUNTERS_BUILD_DIR", Path(__file__).resolve().parents[2] / "build"))
NETWORK = "10.77.0"
NAMES = ("node1", "node2")

SSHD = """
HostKey {top}/host_key
AuthorizedKeysFile {top}/key.pub
StrictModes no
PidFile none
Banner {top}/banner
SetEnv HOME={home} PATH={home}/bin:/usr/bin:/bin
"""
SSH = """
Host node1
  HostName {network}.2
Host node2
  HostName {network}.3
Host stranger
  HostName {network}.2
  PubkeyAuthentication no
Host closed
  HostName {network}.2
  Port 1
Host *
  IdentityFile {top}/key
  UserKnownHostsFile {top}/known_hosts
  StrictHostKeyChecking accept-new
  BatchMode yes
  RequestTTY force
  KexAlgorithms curve25519-sha256
"""
SLURM = """
ClusterName=test
SlurmctldHost=login({network}.1)
SlurmUser=root
AuthInfo=socket={top}/munge.socket
ProctrackType=proctrack/linuxproc
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
ReturnToService=2
SlurmdParameters=config_overrides
MailProg=/bin/true
MaxArraySize={most_tasks}
StateSaveLocation={top}/state
SlurmdSpoolDir={top}/spool-%n
SlurmctldPidFile={top}/slurmctld.pid
SlurmdPidFile={top}/slurmd-%n.pid
NodeName=node1 NodeAddr={network}.2 CPUs=1
NodeName=node2 NodeAddr={network}.3 CPUs=1
PartitionName=both Nodes=node1,node2 Default=YES State=UP
PartitionName=one Nodes=node1 State=UP
"""


def run(*words, **options):
    return subprocess.run([str(word) for word in words], check=True, capture_output=True, text=True,
                          **options).stdout


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "a machine did not come up"
        time.sleep(0.02)


class Node:
    """It has one of this machine's CPUs, and does not see the folder `private`."""

    def __init__(self, machines, index):
        self.name, self.top = NAMES[index], machines.top
        self.home = self.top / self.name
        self.link = f"to-{self.name}"
        self.address = f"{NETWORK}.{index + 2}"
        cpus = sorted(os.sched_getaffinity(0))
        self.cpu = cpus[index % len(cpus)]
        self.machines = machines
        (self.home / "bin").mkdir(parents=True)
        (self.home / "bin/counterctl").symlink_to(BUILD / "bin/counterctl")
        (self.home / ".bashrc").write_text("cd; printf 'Welcome!\\n\\0\\377 no newline'")
        (self.home / "sshd_config").write_text(SSHD.format(top=self.top, home=self.home))
        self.start()

    def start(self):
        slurmd = f"/usr/sbin/slurmd -D -N {self.name} &" if self.machines.has_slurm else ""
        self.process = self.machines.spawn(
            "unshare", "--net", "--uts", "--pid", "--fork", "--kill-child", "--mount-proc",
            "taskset", "-c", self.cpu, "bash", "-ec", f"""
            hostname {self.name}; mount -t tmpfs tmpfs {self.top}/private; echo
            read -r; ip link set lo up
            ip address add {self.address}/24 dev eth0; ip link set eth0 up
            /usr/sbin/sshd -D -e -f {self.home}/sshd_config & {slurmd}
            until [[ $(ss -Hltn sport 22) ]]; do sleep 0.01; done; echo; wait""",
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self.process.stdout.readline()
        run("ip", "link", "add", self.link, "type", "veth", "peer", "name", "eth0",
            "netns", self.process.pid)
        run("ip", "link", "set", self.link, "master", "bridge0", "up")
        run("ip", "neighbour", "flush", "dev", "bridge0")
        self.process.stdin.write(b"\n")
        assert self.process.stdout.readline(), (self.top / "log").read_text()

    def kill(self):
        run("ip", "link", "delete", self.link)
        self.process.kill()
        self.process.wait()

    def connect(self, is_connected):
        run("ip", "link", "set", self.link, "up" if is_connected else "down")


class Machines:
    def __init__(self, has_slurm, most_tasks=4):
        assert os.environ["COUNTERS_TEST_NAMESPACES"]
        self.top = top = Path(tempfile.mkdtemp(prefix="counters-"))
        top.chmod(0o755)
        self.has_slurm = has_slurm
        self.processes = []
        self.environment = {"COUNTERS_SSH": f"ssh -F {top}/ssh_config",
                            "SLURM_CONF": str(top / "slurm.conf")}
        (top / "private").mkdir()
        (top / "banner").write_text("Authorised use only.\n")
        (top / "ssh_config").write_text(SSH.format(top=top, network=NETWORK))
        for key in ("key", "host_key"):
            run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", top / key)
        run("ip", "link", "add", "bridge0", "address", "02:00:00:00:00:01", "type", "bridge")
        run("ip", "address", "add", f"{NETWORK}.1/24", "dev", "bridge0")
        run("ip", "link", "set", "bridge0", "up")
        if has_slurm:
            self.start_controller(most_tasks)
        self.nodes = [Node(self, index) for index in range(len(NAMES))]
        if has_slurm:
            self.await_idle()

    def spawn(self, *words, **options):
        with open(self.top / "log", "a") as log:
            self.processes.append(subprocess.Popen(
                [str(word) for word in words], env={**os.environ, **self.environment},
                **{"stdout": log, "stderr": log, **options}))
        return self.processes[-1]

    def start_controller(self, most_tasks):
        top = self.top
        (top / "slurm.conf").write_text(SLURM.format(top=top, network=NETWORK,
                                                     most_tasks=most_tasks))
        (top / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
        (top / "munge.key").write_bytes(os.urandom(64))
        (top / "munge.key").chmod(0o600)
        self.spawn("/usr/sbin/munged", "--foreground", "--force", f"--socket={top}/munge.socket",
                   f"--key-file={top}/munge.key", f"--seed-file={top}/munge.seed",
                   f"--pid-file={top}/munge.pid")
        wait_for((top / "munge.socket").exists)
        self.spawn("/usr/sbin/slurmctld", "-D")

    def slurm(self, *words):
        return run(*words, env={**os.environ, **self.environment})

    def await_idle(self):
        wait_for(lambda: set(self.slurm("sinfo", "-h", "-N", "-o", "%t").split()) == {"idle"})

    def close(self):
        for process in self.processes:
            process.kill()
            process.wait()
        run("ip", "link", "delete", "bridge0")
        shutil.rmtree(self.top, ignore_errors=True)
