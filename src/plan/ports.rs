//! Looks up ports without reading the whole list, as a built-in switch may have thousands.

use crate::model::port::{self, PortError, switch};
use crate::model::{Port, PortId};

pub fn find(ports: &[Port], id: PortId) -> Option<&Port> {
    ports.get(id.port as usize).filter(|port| port.id == id).or_else(|| ports.iter().find(|port| port.id == id))
}

/// The name of a port in plans and on the canvas.
pub fn label(ports: &[Port], id: PortId) -> String {
    match find(ports, id) {
        Some(port) if is_numbered(port) => port.short_name.clone(),
        _ => port::spelling(ports, id),
    }
}

/// Whether `port` has the default name of a built-in switch port, which derives from its index.
pub fn is_numbered(port: &Port) -> bool {
    *port == switch::default_port(port.id.port)
}

/// Resolves the port name `typed`. If `all_numbered`, the number in the name is used as an index.
pub fn resolve<'a>(ports: &'a [Port], typed: Option<&str>, all_numbered: bool) -> Result<&'a Port, PortError> {
    let direct = typed.filter(|_| all_numbered).and_then(switch::number).and_then(|number| ports.get(number as usize));
    direct.map_or_else(|| port::resolve(ports, typed), Ok)
}
