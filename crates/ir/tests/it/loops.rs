//! The loop forest against its definition, on random graphs; and the frequencies that follow from it.

use optbook_base::Origin;
use optbook_ir::analysis::{Dominators, Frequencies, Loops};
use optbook_ir::{Block, Function, Heat, Op, Position, Signature, Type, Value};

/// A function whose block `i` leads to the blocks `edges[i]`.
fn graph(edges: &[Vec<usize>]) -> (Function, Vec<Block>) {
    let mut function = Function::new("f".into(), Signature::new([Type::I1], Type::Void));
    let blocks: Vec<Block> = edges.iter().map(|_| function.add_block("block")).collect();
    for (&block, targets) in blocks.iter().zip(edges) {
        let mut build = function.build(Position::End(block), Origin::default());
        match targets[..] {
            [a] => build.jump(blocks[a]),
            [a, b] => build.branch(Value::Param(0), blocks[a], blocks[b]),
            _ => build.terminate(Op::Return, &[], &[]),
        }
    }
    (function, blocks)
}

#[test]
fn a_loop_is_what_reaches_a_back_edge_without_passing_the_header() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..3000 {
        let size = rng.usize(2..12);
        let edges: Vec<Vec<usize>> =
            (0..size).map(|_| (0..rng.usize(..6).min(2)).map(|_| rng.usize(1..size)).collect()).collect();
        let (mut function, _) = graph(&edges);
        function.remove_unreachable_blocks();
        let dominators = Dominators::compute(&function);
        let loops = Loops::compute(&function, &dominators);
        for header in function.blocks() {
            let mut pending = function.predecessors(header).to_vec();
            pending.retain(|&from| dominators.dominates(header, from));
            let mut expected = if pending.is_empty() { vec![] } else { vec![header] };
            while let Some(block) = pending.pop() {
                if !expected.contains(&block) {
                    expected.push(block);
                    pending.extend(function.predecessors(block));
                }
            }
            expected.sort_by_key(|&block| loops.position(block));
            assert_eq!(loops.headed_by(header).map_or(&[][..], |found| loops.blocks(found)), expected, "{edges:?}");
            let around = loops.inner_first().filter(|&each| loops.contains(each, header));
            assert_eq!(around.count() as u32, loops.depth(header), "{edges:?}");
        }
        let frequencies = Frequencies::compute(&function, &loops);
        assert!(function.blocks().all(|block| frequencies.of(block).is_normal()), "{edges:?}");
    }
}

#[test]
fn loops_multiply_hints_divide_and_counts_replace() {
    let (mut function, blocks) = graph(&[vec![1], vec![2], vec![2, 3], vec![1, 4], vec![5, 6], vec![6], vec![]]);
    let frequencies = |function: &Function| {
        let found = Frequencies::compute(function, &Loops::compute(function, &Dominators::compute(function)));
        blocks.iter().map(|&block| (found.of(block) * 100.0).round() / 100.0).collect::<Vec<_>>()
    };
    assert_eq!(frequencies(&function), [1.0, 8.0, 64.0, 8.0, 1.0, 0.5, 1.0]);
    function.set_heat(blocks[5], Heat::Unlikely);
    assert_eq!(frequencies(&function)[5..], [0.0, 1.0]);
    function.set_heat(blocks[0], Heat::Counted(2));
    function.set_heat(blocks[2], Heat::Counted(500));
    assert_eq!(frequencies(&function)[2], 250.0);
}
