//! Decides who may connect.

use std::net::SocketAddr;

use subtle::ConstantTimeEq;
use tokio_tungstenite::tungstenite::handshake::server::{Callback, ErrorResponse, Request, Response};
use tokio_tungstenite::tungstenite::http::{StatusCode, header};

pub(super) struct Gate {
    token: String,
    origins: Vec<String>,
}

impl Gate {
    pub fn new(token: String, origins: &[String], address: SocketAddr) -> Self {
        // Some libraries give the server itself as their origin. No page can come from there.
        let own = [format!("http://{address}"), format!("http://localhost:{}", address.port())];
        let own = own.into_iter().filter(|_| address.ip().is_loopback());
        Self { token, origins: origins.iter().map(|origin| origin.trim_end_matches('/').into()).chain(own).collect() }
    }
}

impl Callback for &Gate {
    fn on_request(self, request: &Request, response: Response) -> Result<Response, ErrorResponse> {
        // A proxy may have put steps of its own in front.
        let token = request.uri().path().rsplit('/').next().unwrap_or_default();
        let is_allowed = |origin: &[u8]| self.origins.iter().any(|own| own.as_bytes().eq_ignore_ascii_case(origin));
        let (status, why) =
            if !request.headers().get_all(header::ORIGIN).iter().all(|origin| is_allowed(origin.as_bytes())) {
                (StatusCode::FORBIDDEN, "pages of this origin may not connect")
            } else if !bool::from(token.as_bytes().ct_eq(self.token.as_bytes())) {
                (StatusCode::UNAUTHORIZED, "the address has the wrong token")
            } else {
                return Ok(response);
            };
        let mut refusal = ErrorResponse::new(Some(why.into()));
        *refusal.status_mut() = status;
        refusal.headers_mut().insert(header::CONTENT_LENGTH, why.len().into());
        Err(refusal)
    }
}
