//! The integration tests, one module for each topic.

mod accuracy;
mod builder;
mod canonicalize;
mod constraints;
mod formats;
mod library;
mod lowering;
mod processes;
mod reference;
mod generated;
mod shapes;
