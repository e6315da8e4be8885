//! The algorithms that we offer. russh's own lists leave out several that devices in service rely on.

use eve_iac_engine::head;
use russh::client::{Config, GexParams};
use russh::{Preferred, cipher, kex, mac};

const MORE_KEX: [kex::Name; 3] = [kex::ECDH_SHA2_NISTP256, kex::ECDH_SHA2_NISTP384, kex::ECDH_SHA2_NISTP521];
/// They are sound, but slow.
const LAST_KEX: [kex::Name; 2] = [kex::DH_G16_SHA512, kex::DH_G18_SHA512];
const LEGACY_KEX: [kex::Name; 3] = [kex::DH_G14_SHA1, kex::DH_GEX_SHA1, kex::DH_G1_SHA1];
const LEGACY_CIPHERS: [cipher::Name; 4] =
    [cipher::AES_256_CBC, cipher::AES_192_CBC, cipher::AES_128_CBC, cipher::TRIPLE_DES_CBC];
const LEGACY_MACS: [mac::Name; 2] = [mac::HMAC_SHA1_ETM, mac::HMAC_SHA1];
/// The least, the preferred and the most bits of a group that the server chooses. The least is OpenSSH's.
const GROUP_BITS: (usize, usize, usize) = (2048, 3072, 8192);
const MAX_QUOTED_BYTES: usize = 300;

pub fn config(mut preferred: Preferred, legacy: bool) -> Config {
    let kex = preferred.kex.to_mut();
    // Curves go before the groups, which take far longer.
    let first_group = kex.iter().position(|name| *name == kex::DH_GEX_SHA256).unwrap_or(0);
    kex.splice(first_group..first_group, MORE_KEX);
    kex.extend(LAST_KEX);
    preferred.cipher.to_mut().push(cipher::AES_128_GCM);
    if legacy {
        preferred.kex.to_mut().extend(LEGACY_KEX);
        preferred.cipher.to_mut().extend(LEGACY_CIPHERS);
        preferred.mac.to_mut().extend(LEGACY_MACS);
    }
    let mut config = Config::default();
    config.preferred = preferred;
    config.gex = GexParams::new(GROUP_BITS.0, GROUP_BITS.1, GROUP_BITS.2).unwrap_or_default();
    config
}

/// What to say to a server that shares no algorithm of some kind with us, given its own.
pub fn mismatch(theirs: &[String]) -> String {
    let is_legacy = |name: &String| {
        LEGACY_KEX.iter().any(|ours| ours.as_ref() == name)
            || LEGACY_CIPHERS.iter().any(|ours| ours.as_ref() == name)
            || LEGACY_MACS.iter().any(|ours| ours.as_ref() == name)
    };
    let names = head(&theirs.join(", "), MAX_QUOTED_BYTES).escape_debug().to_string();
    if theirs.iter().any(is_legacy) {
        format!("it offers only outdated algorithms ({names}); to allow them, give the node `ssh: {{legacy: true}}`")
    } else {
        format!("it offers only algorithms that we lack ({names}); use a `command:ssh -t HOST` console")
    }
}
