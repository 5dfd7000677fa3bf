"""What the command does only on a GPU."""

import json

from harness import CommandTest, fields, require_gpu


class Gpu(CommandTest):
    @classmethod
    def setUpClass(cls):
        require_gpu()

    def test_doctor_tries_the_gpu(self):
        findings = fields(self.succeed("doctor"))
        self.assertRegex(findings["GPU 0"], r"compute capability \d+\.\d.*product is right")
        self.assertNotEqual(findings["--device auto"], "uses the CPU")

    def test_bench_runs_csr_in_place_and_measures_costs(self):
        arguments = ["--generated=mesh", "--entries=200k", "--format=csr,packeted", "--no-peers"]
        report = json.loads(self.succeed("bench", "--device=cuda", "--json", "--costs", *arguments))
        csr, packeted = report["results"]
        self.assertLess(csr["plan_over_csr"], 0.25)
        for result in [csr, packeted]:
            self.assertGreaterEqual(result["temporary_over_csr"], 0)
            self.assertGreater(result["update_products"], 0)

    def test_bench_compares_with_the_fastest_peer(self):
        arguments = ["--generated=mesh,rmat", "--entries=200k", "--type=f64,f32", "--transpose"]
        report = json.loads(self.succeed("bench", "--device=cuda", "--json", *arguments))
        ours = [result for result in report["results"] if result["ours"]]
        self.assertEqual([result["check"] for result in ours], ["ok"] * 4)
        if report["run"]["peers"] is None:
            self.skipTest("cuSPARSE is absent")

        for result in ours:
            times = {
                peer["method"]: peer["seconds"]
                for peer in report["results"]
                if (peer["case"], peer["type"]) == (result["case"], result["type"])
                and peer["check"] == "ok"
                and not peer["ours"]
            }
            for ratio, peer_time in [
                (result["versus_best"], min(times.values())),
                (result["versus_default"], times["cuSPARSE CSR ALG1"]),
            ]:
                self.assertAlmostEqual(ratio * result["seconds"] / peer_time, 1, places=4)

    def test_bench_compares_spmm_and_sddmm(self):
        arguments = ["--generated=mesh", "--entries=200k", "--type=f32", "--columns=32"]
        spmm = [f"cuSPARSE {name}" for name in ["default", "CSR ALG1", "CSR ALG2", "CSR ALG3"]]
        for options, methods in [([], spmm), (["--sddmm"], ["cuSPARSE SDDMM"])]:
            command = ["bench", "--device=cuda", "--json", "--layout=row,column", *arguments]
            report = json.loads(self.succeed(*command, *options))
            if report["run"]["peers"] is None:
                self.skipTest("cuSPARSE is absent")
            for layout in ["row-major", "column-major"]:
                *peers, ours = (r for r in report["results"] if r["layout"] == layout)
                self.assertEqual([peer["method"] for peer in peers], methods)
                times = [peer["seconds"] for peer in peers if peer["check"] == "ok"]
                for ratio, peer_time in [
                    (ours["versus_best"], min(times)),
                    (ours["versus_default"], peers[0]["seconds"]),
                ]:
                    self.assertAlmostEqual(ratio * ours["seconds"] / peer_time, 1, places=4)
