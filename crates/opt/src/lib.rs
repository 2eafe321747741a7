//! optbook's optimizer: one file per pass.
