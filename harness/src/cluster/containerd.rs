//! containerd's configuration, adapted before a node boots so that containerd need not restart.

use std::fmt;

use toml::{Table, Value};

use crate::plan::CgroupDriver;

pub const CONFIG: &str = "/etc/containerd/config.toml";

pub struct Config(Table);

impl Config {
    pub fn adapt(shipped: &str, driver: CgroupDriver, patches: &[Table]) -> Result<Self, toml::de::Error> {
        let mut config = Self(shipped.parse()?);
        let ours = format!(
            r#"[plugins."{}"]
            # A node has no CAP_SYS_RESOURCE to lower a score with.
            restrict_oom_score_adj = true
            containerd.runtimes.runc.runtime_type = "io.containerd.runc.v2"
            containerd.runtimes.runc.options.SystemdCgroup = {}"#,
            if config.is_version_3() { "io.containerd.cri.v1.runtime" } else { "io.containerd.grpc.v1.cri" },
            driver == CgroupDriver::Systemd,
        );
        // As under kind, a patch that names a version is for a configuration of that version alone.
        let version = config.0.get("version").cloned();
        let fitting =
            patches.iter().filter(|patch| patch.get("version").is_none_or(|own| Some(own) == version.as_ref()));
        for patch in [&ours.parse()?].into_iter().chain(fitting) {
            merge(&mut config.0, patch);
        }
        Ok(config)
    }

    fn is_version_3(&self) -> bool {
        self.0.get("version").and_then(Value::as_integer) >= Some(3)
    }

    pub fn pause_image(&self) -> Option<&str> {
        let plugins = self.0.get("plugins")?;
        if self.is_version_3() {
            plugins.get("io.containerd.cri.v1.images")?.get("pinned_images")?.get("sandbox")?.as_str()
        } else {
            plugins.get("io.containerd.grpc.v1.cri")?.get("sandbox_image")?.as_str()
        }
    }
}

impl fmt::Display for Config {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

fn merge(table: &mut Table, patch: &Table) {
    for (key, value) in patch {
        match (table.get_mut(key), value) {
            (Some(Value::Table(inner)), Value::Table(patch)) => merge(inner, patch),
            _ => drop(table.insert(key.clone(), value.clone())),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_what_was_shipped_and_lets_a_patch_have_the_last_word() {
        let cri = r#"[plugins."io.containerd.grpc.v1.cri"]"#;
        let shipped = format!("version = 2\n{cri}\nsandbox_image = 'pause:3.7'\nrestrict_oom_score_adj = false");
        let patch = format!("{cri}\ncontainerd.runtimes.runc.options.SystemdCgroup = false").parse().unwrap();
        let config = Config::adapt(&shipped, CgroupDriver::Systemd, &[patch, "version = 3".parse().unwrap()]).unwrap();
        assert_eq!(config.pause_image(), Some("pause:3.7"));
        let text = config.to_string();
        assert!(
            text.contains("\nrestrict_oom_score_adj = true\n") && text.contains("\nSystemdCgroup = false\n"),
            "{text}"
        );
    }
}
