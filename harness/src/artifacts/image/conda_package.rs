//! Downloading and unpacking one package of conda-forge.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::Path;

use rattler_conda_types::RepoDataRecord;
use rattler_package_streaming::tokio::async_seek;
use rattler_package_streaming::tokio::fs::extract_tar_bz2;
use rattler_package_streaming::{ExtractError, read, seek};
use sha2::{Digest, Sha256};
use tokio::task::spawn_blocking;

use super::conda::{CLIENT, COREDNS, folder};
use crate::artifacts::{download, tools};
use crate::support::atomic;
use crate::support::error::HarnessError;

/// Unpacks those of the package's programs that an image needs into `scratch`. Only CoreDNS is cached, since no other
/// package serves more than one image.
pub async fn unpack(package: &RepoDataRecord, scratch: &Path) -> Result<(), HarnessError> {
    let name = package.identifier.to_string();
    let expected = package.package_record.sha256.map(hex::encode);
    let expected =
        expected.ok_or_else(|| HarnessError::Infrastructure(format!("conda-forge lists no SHA-256 for {name}")))?;
    let kept = folder().join(&package.package_record.subdir).join(&name);
    let (programs, is_shared): (&[&str], _) = match package.package_record.name.as_normalized() {
        COREDNS => (&[COREDNS], true),
        // Its other program is as large, and comes later.
        CLIENT => (&["kubectl"], false),
        _ => (&tools::KUBERNETES, false),
    };
    let archive = scratch.join(&name);
    let saving = |path: &Path| HarnessError::cannot::<io::Error>(format!("save {}", path.display()));
    match tokio::fs::read(&kept).await.ok().filter(|bytes| hex::encode(Sha256::digest(bytes)) == expected) {
        Some(bytes) => std::fs::write(&archive, bytes).map_err(saving(&archive))?,
        None => {
            download::file(package.url.as_str(), &expected, File::create(&archive).map_err(saving(&archive))?).await?;
            if is_shared {
                std::fs::read(&archive).and_then(|bytes| atomic::write(&kept, bytes)).map_err(saving(&kept))?;
            }
        }
    }
    let destination = scratch.to_owned();
    let unpacked = spawn_blocking(move || extract_programs(&archive, programs, &destination)).await;
    unpacked.expect("unpacking does not panic").map_err(HarnessError::cannot(format!("unpack {name}")))
}

fn extract_programs(archive: &Path, programs: &[&str], destination: &Path) -> Result<(), ExtractError> {
    fn extract_from(mut tar: tar::Archive<impl Read>, programs: &[&str], destination: &Path) -> io::Result<()> {
        let (mut entries, mut missing) = (tar.entries()?, programs.len());
        while missing > 0
            && let Some(entry) = entries.next()
        {
            let mut entry = entry?;
            let path = entry.path()?.into_owned();
            if let Some(name) = programs.iter().find(|name| path == Path::new("bin").join(name)) {
                let mut program = BufWriter::with_capacity(1 << 20, File::create(destination.join(name))?);
                io::copy(&mut entry, &mut program)?;
                program.flush()?;
                missing -= 1;
            }
        }
        Ok(())
    }
    let file = BufReader::new(File::open(archive)?);
    Ok(if is_conda(archive) {
        extract_from(seek::stream_conda_content(file)?, programs, destination)
    } else {
        extract_from(read::stream_tar_bz2(file), programs, destination)
    }?)
}

fn is_conda(archive: &Path) -> bool {
    archive.extension().is_some_and(|extension| extension == "conda")
}

/// rattler's general `extract` streams a `.conda` file, which fails for a zip that has data descriptors.
pub async fn extract(archive: &Path, destination: &Path) -> Result<(), ExtractError> {
    if is_conda(archive) {
        async_seek::extract_conda(tokio::fs::File::open(archive).await?, destination).await
    } else {
        extract_tar_bz2(archive, destination).await.map(drop)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Writes a `.conda` file of empty files and symbolic links, as a zip with data descriptors.
    fn write_package(path: &Path, entries: &[(&str, Option<&Path>)]) {
        let mut tar = tar::Builder::new(Vec::new());
        for (name, link) in entries {
            let mut header = tar::Header::new_old();
            header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
            if let Some(target) = link {
                header.set_entry_type(tar::EntryType::Symlink);
                header.set_link_name(target).unwrap();
            }
            header.set_size(0);
            header.set_mode(0o755);
            header.set_cksum();
            tar.append(&header, io::empty()).unwrap();
        }
        let mut zip = zip::ZipWriter::new_stream(File::create(path).unwrap());
        let stored = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        zip.start_file("pkg-test.tar.zst", stored).unwrap();
        zstd::stream::copy_encode(tar.into_inner().unwrap().as_slice(), &mut zip, 0).unwrap();
        zip.finish().unwrap();
    }

    #[tokio::test]
    async fn no_entry_of_a_package_is_written_outside_its_folder() {
        let scratch = tempfile::tempdir().unwrap();
        let [package, inside, outside] = ["a.conda", "inside", "outside"].map(|name| scratch.path().join(name));
        std::fs::create_dir(&outside).unwrap();
        write_package(&package, &[("bin/kubelet", None), ("bin/../../outside/a", None)]);
        extract(&package, &inside).await.unwrap();
        write_package(&package, &[("bin/link", Some(&outside)), ("bin/link/b", None)]);
        assert!(extract(&package, &inside).await.is_err());
        assert!(inside.join("bin/kubelet").exists() && outside.read_dir().unwrap().count() == 0);
    }

    #[test]
    fn only_the_wanted_programs_are_unpacked() {
        let scratch = tempfile::tempdir().unwrap();
        let [package, inside] = ["a.conda", "inside"].map(|name| scratch.path().join(name));
        std::fs::create_dir(&inside).unwrap();
        write_package(&package, &[("bin/mounter", None), ("bin/kubelet", None), ("share/kubeadm", None)]);
        extract_programs(&package, &["kubeadm", "kubelet"], &inside).unwrap();
        assert_eq!(Vec::from_iter(inside.read_dir().unwrap().map(|file| file.unwrap().file_name())), ["kubelet"]);
    }
}
