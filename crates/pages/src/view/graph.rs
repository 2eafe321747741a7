//! Lays out a control-flow graph. Blocks stand in one column in the order of the listing, so that the two can be read
//! together. Jumps forward run down the right side, and jumps back run up the left.

use minijinja::{Value, context};
use optbook_lab::report::{BlockEdge, Function};

const LINE: usize = 17;
const CHARACTER: f32 = 7.3;
const PADDING: usize = 8;
const GAP: usize = 30;
const LANE: usize = 14;
/// The room beside the blocks for an edge's count.
const MARGIN: usize = 46;
const MAX_LINES: usize = 12;

pub fn graph(function: &Function) -> Value {
    let longest = function.rows.iter().map(|row| row.att.len().max(row.intel.len())).max().unwrap_or(0);
    let width = (longest.max(20) as f32 * CHARACTER) as usize + 2 * PADDING;
    let is_back = |edge: &BlockEdge| edge.to <= edge.from;
    let lanes = lanes(&function.edges);
    let side = |back: bool| {
        let used = function.edges.iter().zip(&lanes).filter(|(edge, _)| edge.is_jump && is_back(edge) == back);
        used.map(|(_, lane)| MARGIN + lane * LANE + PADDING).max().unwrap_or(2)
    };
    let (left, right) = (side(true), side(true) + width);

    let (mut blocks, mut spans, mut top) = (Vec::new(), Vec::new(), 2);
    for (index, block) in function.blocks.iter().enumerate() {
        let rows = &function.rows[block.rows.clone()];
        let mut lines: Vec<[&str; 2]> = rows.iter().map(|row| [&*row.att, &*row.intel]).collect();
        if lines.len() > MAX_LINES {
            lines.splice(MAX_LINES / 2..lines.len() - MAX_LINES / 2 + 1, [["⋮", "⋮"]]);
        }
        let height = (lines.len() + 1) * LINE + 2 * PADDING;
        let label =
            if index == 0 { Some(function.name.as_str()) } else { rows.first().and_then(|row| row.label.as_deref()) };
        let is_in_loop = function.hottest_loop.contains(&block.rows.start);
        let lines = minijinja::value::Serde(lines);
        blocks.push(context! { top, height, label, executions => block.executions, is_in_loop, lines });
        spans.push((top, top + height));
        top += height + GAP;
    }

    let most = function.edges.iter().map(|edge| edge.count).max().unwrap_or(0).max(1);
    let edges = function.edges.iter().zip(&lanes).enumerate().map(|(index, (edge, lane))| {
        // The jumps of a switch leave one block, and get a line each for their counts.
        let siblings = function.edges[..index].iter().filter(|other| other.from == edge.from && other.is_jump).count();
        let (leave, enter) = (spans[edge.from].1 - 12, spans[edge.to].0 + 14);
        let (near, far) = (MARGIN + lane * LANE, siblings > 0);
        let (path, x, y, anchor) = match (edge.is_jump, is_back(edge)) {
            (false, _) => {
                let (middle, bottom) = (left + width / 2, spans[edge.from].1);
                (format!("M{middle} {bottom}V{}", spans[edge.to].0), middle + 10, bottom + 18, "start")
            }
            (true, true) => (format!("M{left} {leave}H{}V{enter}H{left}", left - near), left - 5, leave - 5, "end"),
            (true, false) if far => {
                (format!("M{right} {leave}H{}V{enter}H{right}", right + near), right + 12, enter - 5, "start")
            }
            (true, false) => {
                (format!("M{right} {leave}H{}V{enter}H{right}", right + near), right + 5, leave - 5, "start")
            }
        };
        context! { path, x, y, anchor, count => edge.count, weight => 1 + 2 * edge.count / most }
    });
    context! {
        name => function.name.as_str(),
        width => right + side(false),
        height => top.saturating_sub(GAP) + 2,
        left,
        block_width => width,
        line => LINE,
        edges => edges.collect::<Vec<_>>(),
        blocks,
    }
}

/// Gives each jump the innermost lane on its side that no shorter jump uses beside the same blocks.
fn lanes(edges: &[BlockEdge]) -> Vec<usize> {
    let mut jumps: Vec<usize> = (0..edges.len()).filter(|&index| edges[index].is_jump).collect();
    jumps.sort_by_key(|&index| edges[index].from.abs_diff(edges[index].to));
    let mut lanes = vec![0; edges.len()];
    for (done, &index) in jumps.iter().enumerate() {
        let a = edges[index];
        let crosses = |b: BlockEdge| {
            (a.to <= a.from) == (b.to <= b.from)
                && a.from.min(a.to) <= b.from.max(b.to)
                && b.from.min(b.to) <= a.from.max(a.to)
        };
        let taken: Vec<usize> =
            jumps[..done].iter().filter(|&&other| crosses(edges[other])).map(|&other| lanes[other]).collect();
        lanes[index] = (0..).find(|lane| !taken.contains(lane)).unwrap_or(0);
    }
    lanes
}
