//! optbook's mdBook preprocessor and site builder.
