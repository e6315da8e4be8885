//! What the fuzz targets share.

use std::sync::Arc;
use std::time::Instant;

use eve_iac_engine::*;

pub fn console(wire: Wire, now: Instant) -> Console {
    console_with(Dialects::built_in(), wire, now)
}

pub fn console_with(dialects: Arc<Dialects>, wire: Wire, now: Instant) -> Console {
    let mut ids = 0..;
    let new_id = Box::new(move || format!("{:?}", ids.next()));
    let mut console = Console::new(dialects, Budget::new(1 << 20), new_id, None, now);
    console.connected(wire, now);
    console
}

pub fn call(request: Request, settings: Settings) -> Call {
    Call { request, session: None, owner: String::new(), token: None, settings: settings.into(), wake: false }
}
