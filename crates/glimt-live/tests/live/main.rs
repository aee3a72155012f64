//! Servers and clients on real sockets of this computer.

mod guards;
mod log;
mod sharing;
mod support;
