"""A small C project in git, whose program's work is set by a file."""
import hashlib

from harness import finish

MAIN = """
int main(void) {
  unsigned long x = 1;
  for (long i = 0; i < STEPS; i++) __asm__ __volatile__("" : "+r"(x));
  return STATUS;
}
"""
MAKEFILE = "bench: main.c\n\tcc -O1 main.c -o $(PWD)/bench\n"


class Project:
    def __init__(self, site, name="project"):
        self.site = site
        self.folder = site.folder / name
        self.folder.mkdir()
        self.temporary = site.folder / "tmp"
        self.temporary.mkdir(exist_ok=True)
        site.environment.update(
            TMPDIR=str(self.temporary), GIT_AUTHOR_NAME="Test", GIT_COMMITTER_NAME="Test",
            GIT_AUTHOR_EMAIL="test@example.org", GIT_COMMITTER_EMAIL="test@example.org",
            GIT_COMMITTER_DATE="2020-01-01T00:00:00Z")
        self.git("init", "-q", "-b", "main")
        (self.folder / "Makefile").write_text(MAKEFILE)

    def git(self, *arguments, cwd=None):
        process = self.site.spawn("git", "-c", "protocol.file.allow=always", *arguments,
                                  cwd=cwd or self.folder)
        return finish(process).stdout.strip()

    def write(self, steps, status=0):
        (self.folder / "main.c").write_text(
            f"#define STEPS {steps}\n#define STATUS {status}\n{MAIN}")

    def commit(self, steps=None, status=0, subject="Change something"):
        if steps is not None:
            self.write(steps, status)
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", subject)
        return self.git("rev-parse", "HEAD")

    def options(self, folder=None, **env):
        folder = folder or self.folder
        return {"cwd": folder, "env": {"PWD": str(folder), **env}}

    def contents(self):
        """Of every file, git's own included."""
        return {path: (hashlib.sha1(path.read_bytes()).digest(), path.stat().st_mtime_ns)
                for path in self.folder.rglob("*") if path.is_file()}
