//! Every index against brute force.

mod clouds;
mod contacts;
mod gravity;
mod meshes;
mod neighbours;
mod queries;
