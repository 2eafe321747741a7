//! The commands that take one program: `cc`, `run`, `trace`, `compare`, `opt` and `repl`.

use super::Bench;
use crate::compile::ordinary_code;
use crate::host;
use anyhow::Result;

/// A program whose length and running time both grow with `stages`. No pass was tuned on it.
pub fn pipeline(stages: usize, seed: usize) -> String {
    let mut text = String::from("static unsigned cells[64];\n");
    for stage in 0..stages {
        let (factor, shift) = (2 * (stage + seed) + 3, stage % 7 + 1);
        text += &format!(
            "void stage{stage}(unsigned *p, int n) {{\n    unsigned carry = {seed};\n    for (int i = 0; i < n; i++) {{\n        \
             carry = p[i] * {factor} + (carry >> {shift}) + i;\n        if (carry % 3 == 0)\n            p[i] = carry;\n    }}\n}}\n"
        );
    }
    let calls: String = (0..stages).map(|stage| format!("    stage{stage}(cells, 64);\n")).collect();
    text + &format!("int main(void) {{\n{calls}    return 0;\n}}\n")
}

pub fn measure(bench: &mut Bench, scale: usize) -> Result<()> {
    bench.write("long.c", ordinary_code(500 * scale))?;
    let lines = format!("{} lines", std::fs::read_to_string(bench.path("long.c"))?.lines().count());
    let peer = bench.cost("gcc -w -O2 -c long.c")?.milliseconds;
    bench.add("cc -O2 -c", &lines, bench.cost("optbook cc -w -O2 -c long.c")?, Some(("gcc", peer)));

    host::output(&mut bench.shell("optbook cc -w -S -emit-llvm long.c"))?;
    let peer = bench.cost("opt-19 -S -passes=mem2reg,gvn,dce long.ll")?.milliseconds;
    let ours = bench.cost("optbook opt --passes mem2reg,gvn,dce long.ll")?;
    bench.add("opt", &format!("the IR of {lines}"), ours, Some(("opt-19", peer)));

    bench.write("stages.c", pipeline(2 * scale, 1))?;
    let input = format!("{} functions", 2 * scale);
    let peers = ["-O0", "-O1", "-O2", "-O3"].map(|level| bench.counted_by_peers("stages.c", level));
    let peers = peers.into_iter().collect::<Result<Vec<f64>>>()?;
    bench.add("run -O2", &input, bench.cost("optbook run -O2 stages.c")?, Some(("gcc, cachegrind", peers[2])));
    bench.add(
        "compare",
        &input,
        bench.cost("optbook compare stages.c")?,
        Some(("gcc, cachegrind", peers.iter().sum())),
    );
    bench.add("trace -O2", &input, bench.cost("optbook trace -O2 stages.c")?, None);

    let entry = |index| format!("int f{index}(int x) {{ return x * {index} + total; }}\ntotal += f{index}(2) % 5\n");
    bench.write("session", format!("int total = 1;\n{}", (0..10 * scale).map(entry).collect::<String>()))?;
    bench.add("repl", &format!("{} inputs", 20 * scale + 1), bench.cost("optbook repl < session")?, None);
    Ok(())
}
