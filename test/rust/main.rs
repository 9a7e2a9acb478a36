//! The integration tests, one module for each topic.

mod canonicalize;
mod constraints;
mod formats;
mod library;
mod shapes;
mod builder;
mod reference;
