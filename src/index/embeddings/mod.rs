//! Vectors of pages and questions.

pub mod model;
pub mod passages;
pub mod vector_build;
pub mod vectors;
