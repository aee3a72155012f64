//! Every index against brute force.

mod arrays;
mod clouds;
mod contacts;
mod gravity;
mod meshes;
mod neighbours;
mod queries;
