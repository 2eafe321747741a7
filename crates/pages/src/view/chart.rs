//! Cost against the input's size.

use super::Speech;
use crate::claim::figure;
use crate::measure::{Measured, Run};
use minijinja::value::Serde;
use minijinja::{Value, context};
use optbook_lab::Formula;

/// The plot's size, inside its axes.
const WIDTH: u64 = 400;
const HEIGHT: u64 = 220;

pub fn chart(measured: &Measured, speech: &Speech) -> Value {
    let block = &measured.block;
    let points = |run: &Run| -> Vec<(u64, u64)> {
        run.by_size.iter().map(|(n, report)| (*n, figure(&report.counts, &block.chart).unwrap_or(0))).collect()
    };
    let across = Axis::up_to(block.sizes.last().copied().unwrap_or(0), WIDTH);
    let up = Axis::up_to(measured.runs.iter().flat_map(points).map(|(_, cost)| cost).max().unwrap_or(0), HEIGHT);
    let series = measured.runs.iter().map(|run| {
        let points = points(run);
        context! {
            title => speech.title(&run.variant),
            formula => Formula::fit(&points).map(|formula| formula.to_string()),
            costs => points.iter().map(|(_, cost)| *cost).collect::<Vec<_>>(),
            points => Serde(points.iter().map(|&(n, cost)| (across.place(n), HEIGHT - up.place(cost))).collect::<Vec<_>>()),
        }
    });
    context! {
        figure => &block.chart,
        width => WIDTH,
        height => HEIGHT,
        sizes => Serde(&block.sizes),
        across => Serde(across.ticks()),
        up => Serde(up.ticks()),
        series => series.collect::<Vec<_>>(),
    }
}

/// From zero to a round number, in at most five round steps.
struct Axis {
    step: u64,
    steps: u64,
    length: u64,
}

impl Axis {
    fn up_to(most: u64, length: u64) -> Axis {
        let mut round_numbers = (0..19).flat_map(|power| [1, 2, 5].map(|digit| digit * 10u64.pow(power)));
        let step = round_numbers.find(|&step| most.div_ceil(step) <= 5).unwrap_or(most);
        Axis { step, steps: most.div_ceil(step).max(1), length }
    }

    fn place(&self, value: u64) -> u64 {
        (value as f64 / self.step as f64 / self.steps as f64 * self.length as f64).round() as u64
    }

    /// Each tick's value and place.
    fn ticks(&self) -> Vec<(u64, u64)> {
        (0..=self.steps).map(|index| (index.saturating_mul(self.step), index * self.length / self.steps)).collect()
    }
}
