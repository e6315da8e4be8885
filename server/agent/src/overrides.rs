//! The `prompt` and `dialect` that a request gives for one call, in place of its nodes' own settings.

use std::sync::Arc;

use eve_iac_api::Error;
use eve_iac_engine::{Pattern, Settings};
use eve_iac_lab::Node;

use crate::caller::Caller;
use crate::checks::{self, invalid};

#[derive(Clone, Default)]
pub struct Overrides {
    prompt: Option<Pattern>,
    dialect: Option<String>,
}

impl Overrides {
    pub fn applied_to(&self, settings: &Arc<Settings>) -> Arc<Settings> {
        if self.prompt.is_none() && self.dialect.is_none() {
            return settings.clone();
        }
        let own = Settings::clone(settings);
        Arc::new(Settings {
            prompt: self.prompt.clone().or(own.prompt),
            dialect: self.dialect.clone().or(own.dialect),
            ..own
        })
    }

    pub fn has_dialect(&self) -> bool {
        self.dialect.is_some()
    }
}

impl Caller {
    /// For a call to one node. No pattern is compiled for a caller who may not go there.
    pub async fn with_overrides_on(
        self,
        node: &Node,
        prompt: Option<String>,
        dialect: Option<String>,
    ) -> Result<Self, Error> {
        if prompt.is_some() {
            self.check_rights(node).await?;
        }
        self.with_overrides(prompt, dialect).await
    }

    /// An empty value is the same as none. Call it once the caller has been let into the lab.
    pub async fn with_overrides(mut self, prompt: Option<String>, dialect: Option<String>) -> Result<Self, Error> {
        let config = &self.agent.config;
        if let Some(prompt) = prompt.filter(|prompt| !prompt.is_empty()) {
            self.access.may_write()?;
            self.overrides.prompt = Some(checks::pattern("prompt", &prompt, config.limits.pattern_bytes).await?);
        }
        if let Some(dialect) = dialect.filter(|dialect| !dialect.is_empty()) {
            if !config.dialects.names().any(|known| known == dialect) {
                let names = config.dialects.names().collect::<Vec<_>>().join(", ");
                return Err(invalid(format!("`dialect` is not known; leave it out, or use one of {names}")));
            }
            self.overrides.dialect = Some(dialect);
        }
        Ok(self)
    }
}
