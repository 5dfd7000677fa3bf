"""Hostile files under a cap of 1 GB, and writes that are cut short."""

import gzip
import resource
import signal
import subprocess

from harness import COMMAND, SMALL, CommandTest

GENERAL = b"%%MatrixMarket matrix coordinate real general\n"
PATTERN = b"%%MatrixMarket matrix coordinate pattern general\n"
ARRAY = b"%%MatrixMarket matrix array real general\n"
LARGEST = 2**31 - 1
BAD_INPUT, FAILURE = 2, 1


def cap():
    resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))
    # A bomb that is not refused ends here, at many times the processor time that a refusal takes.
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))


def bomb(start, repeated):
    """Unpacks to 64 GiB."""
    piece = gzip.compress(repeated * (2**24 // len(repeated)))
    return gzip.compress(start) + piece * 2**12


class HostileTest(CommandTest):
    def refuse_capped(self, content, pattern, status=BAD_INPUT, command="info"):
        path = self.folder / "hostile.mtx"
        path.write_bytes(content)
        result = subprocess.run(
            [COMMAND, command, "--device", "cpu", path],
            preexec_fn=cap,
            env={"SPLA_NUM_THREADS": "2"},
            capture_output=True,
            text=True,
        )
        self.assertRegex(result.stderr, rf"\Aspla: [^\n]*{pattern}[^\n]*\n\Z")
        self.assertEqual((result.returncode, result.stdout), (status, ""))

    def test_headers_that_promise_too_much(self):
        self.refuse_capped(GENERAL + b"9 9 %d\n1 1 1\n" % 10**18, "ends after 1")
        self.refuse_capped(ARRAY + b"%d %d\n1\n" % (LARGEST, LARGEST), "ends after 1")

    def test_a_header_that_promises_too_little(self):
        self.refuse_capped(bomb(GENERAL + b"9 9 1\n", b"1 1 1\n"), "the file has more")

    def test_too_many_rows_or_columns(self):
        for sizes in (LARGEST + 1, 1), (1, LARGEST + 1), (10**30, 1):
            self.refuse_capped(GENERAL + b"%d %d 0\n" % sizes, "line 2")

    def test_vectors_that_do_not_fit(self):
        huge = GENERAL + b"%d %d 1\n1 1 1\n" % (LARGEST, LARGEST)
        self.refuse_capped(huge, "memory", FAILURE, "multiply")

    def test_bombs_of_blanks_and_comments(self):
        for start in b"", GENERAL, GENERAL + b"9 9 2\n1 1 1\n":
            self.refuse_capped(bomb(start, b"%" + b"x" * 62 + b"\n"), "unpacked to")
        self.refuse_capped(bomb(GENERAL, b"\n"), "unpacked to")

    def test_a_bomb_of_padded_entries(self):
        self.refuse_capped(bomb(b"", b"1" + b" " * 1022 + b"\n"), "unpacked to")

    def test_a_bomb_of_one_line(self):
        self.refuse_capped(bomb(GENERAL, b"1"), "longer than 8 MiB")

    def test_a_bomb_of_true_entries(self):
        self.refuse_capped(bomb(PATTERN + b"9 9 %d\n" % 2**34, b"1 1\n"), "memory", FAILURE)

    def test_long_honest_files_pass_the_limit_on_gzip_data(self):
        padded = b"1" + b" " * 254 + b"\n"
        for content in gzip.compress(padded * 2**15) * 12, (b"%" + padded) * 2**19 + b"1\n":
            path = self.folder / "long.mtx"
            path.write_bytes(content)
            self.succeed("convert", path, self.folder / "short.mtx")


class InterruptedTest(CommandTest):
    def test_a_killed_write_leaves_the_old_file(self):
        target = self.file("A.mtx", SMALL)
        source = self.file("source.txt", "0.1234567890123456\n" * 10**5)

        # The system kills it as the file passes this size.
        def limit():
            signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_FSIZE, (10**5, 10**5))

        result = subprocess.run([COMMAND, "convert", source, target], preexec_fn=limit)
        self.assertEqual(result.returncode, -signal.SIGXFSZ)
        self.assertEqual(target.read_text(), SMALL)
