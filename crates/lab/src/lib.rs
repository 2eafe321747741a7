//! An Experiment goes in, a Report comes out.
