//! Adds a layer to an image by running a script in it.

use std::collections::VecDeque;

use crate::engine::{Archive, Command, Container, ContainerSpec, Engine, Group, ImageSettings, Purpose, Sweep};
use crate::obstacle::Obstacle;
use crate::progress;
use crate::triage::one_line;

const PROXY_VARIABLES: [&str; 6] = ["http_proxy", "https_proxy", "no_proxy", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"];
const SCRIPT: &str = "/build/script";
const LINES_KEPT: usize = 15;

pub struct Layer<'a> {
    pub doing: String,
    pub parent: &'a str,
    pub files: Archive,
    pub script: &'a str,
    pub purpose: Purpose<'a>,
    pub settings: ImageSettings,
}

impl Layer<'_> {
    pub async fn build(self, engine: &Engine, reference: &str) -> Result<(), Obstacle> {
        let group = Group::new(false);
        let spec = ContainerSpec::idle(&group, self.parent, self.purpose);
        let built = self.build_in(&engine.create_container(spec).await?, reference).await;
        engine.sweep(Sweep::Group(&group)).await?;
        built
    }

    async fn build_in(mut self, container: &Container, reference: &str) -> Result<(), Obstacle> {
        let spinner = progress::spinner(&self.doing);
        self.files.text(SCRIPT, self.script);
        container.upload(self.files).await?;
        container.start().await?;

        // Given to the command alone, so that the image does not remember a proxy or its password.
        let proxies = PROXY_VARIABLES.iter().filter_map(|name| Some((name, std::env::var(name).ok()?)));
        let command = proxies.fold(Command::new([SCRIPT]), |command, (name, value)| command.env(name, value));
        let mut process = container.spawn(&command).await?;
        let mut tail = VecDeque::new();
        while let Some(line) = process.output.next().await {
            tracing::debug!("{line}");
            spinner.set_message(one_line(&line));
            tail.push_back(line);
            tail.drain(..tail.len().saturating_sub(LINES_KEPT));
        }
        match process.finish().await?.code {
            0 => Ok(container.commit(reference, self.settings).await?),
            code => {
                Err(Obstacle::Broke(format!("{} failed with exit {code}:\n{}", self.doing, Vec::from(tail).join("\n"))))
            }
        }
    }
}
