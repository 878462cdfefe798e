//! The files of a release, for the system that this runs on.

use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::contents::{self, LICENCES, PACKAGE, write};
use crate::programs::{git, is_installed, run};
use crate::{NAME, VERSION, absolute, binary, empty};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Pack this binary, and build none
    #[arg(long, value_name = "FILE", value_parser = absolute)]
    binary: Option<PathBuf>,
    /// [default: target/dist]
    #[arg(long, value_name = "FOLDER", value_parser = absolute)]
    out: Option<PathBuf>,
    /// Much quicker, for trying the packages out
    #[arg(long)]
    uncompressed: bool,
}

struct Packer {
    out: PathBuf,
    /// Emptied before and after.
    work: PathBuf,
    uncompressed: bool,
}

pub(crate) fn make(arguments: Arguments, target: &Path, dist: PathBuf) -> Result<Vec<PathBuf>> {
    // Before a build of half an hour, and not after it.
    ensure!(
        OS != "linux" || (is_installed("dpkg-deb") && is_installed("rpmbuild")),
        "the packages need dpkg-deb and rpmbuild: install dpkg and rpm on Debian and Ubuntu, or dpkg and rpm-build \
         on Fedora. `cargo static-binary` needs neither"
    );
    let out = arguments.out.unwrap_or(dist);
    fs::create_dir_all(&out)?;
    let built = arguments.binary.is_none();
    let binary = arguments.binary.map_or_else(|| binary::build(target, &out), Ok)?;
    let mut made = Vec::from_iter(built.then(|| binary.clone()));
    let metadata = contents::metadata()?;
    let (licences, file) = (palisade_release::licences(&metadata)?, out.join(format!("{NAME}-{LICENCES}")));
    write(&file, &licences)?;
    made.push(file);

    let packer = Packer { work: out.join(".packing"), out, uncompressed: arguments.uncompressed };
    empty(&packer.work)?;
    match OS {
        "windows" => {}
        "linux" => {
            let tree = packer.work.join("tree");
            contents::lay_out(&binary, &tree.join("usr"), &metadata, &licences)?;
            made.extend([packer.rpm(&tree)?, packer.deb(&tree)?]);
        }
        _ => {
            let tree = packer.work.join(NAME);
            contents::lay_out(&binary, &tree, &metadata, &licences)?;
            made.push(packer.archive(&tree)?);
        }
    }
    fs::remove_dir_all(&packer.work)?;
    Ok(made)
}

fn template(name: &str) -> Result<String> {
    // Both formats sort a tilde before the release that it leads to.
    Ok(fs::read_to_string(Path::new(PACKAGE).join(name))?.replace("@VERSION@", &VERSION.replace('-', "~")))
}

/// A packing program, which gives the same bytes for the same files. The tree is opened whatever the umask was.
fn packing(program: &str, tree: &Path) -> Result<Command> {
    run(Command::new("chmod").args(["-R", "u=rwX,go=rX"]).arg(tree))?;
    let mut command = Command::new(program);
    if std::env::var_os("SOURCE_DATE_EPOCH").is_none() && Path::new(".git").exists() {
        command.env("SOURCE_DATE_EPOCH", git(&["log", "-1", "--format=%ct"])?);
    }
    Ok(command)
}

impl Packer {
    fn archive(&self, tree: &Path) -> Result<PathBuf> {
        let file = self.out.join(format!("{NAME}-{}.tar.gz", binary::host()?));
        run(packing("tar", tree)?.arg("-czf").arg(&file).arg("-C").arg(&self.work).arg(NAME))?;
        Ok(file)
    }

    fn rpm(&self, tree: &Path) -> Result<PathBuf> {
        let (spec, name) = (self.work.join("palisade.spec"), format!("{NAME}-1.{ARCH}.rpm"));
        write(&spec, template("palisade.spec")?)?;
        let macros = [
            format!("tree {}", tree.display()),
            format!("_topdir {}", self.work.join("rpm").display()),
            format!("_rpmdir {}", self.out.display()),
            format!("_rpmfilename {name}"),
            format!("_binary_payload {}", if self.uncompressed { "w0.gzdio" } else { "w6T0.xzdio" }),
            "_buildhost palisade".to_owned(),
            "clamp_mtime_to_source_date_epoch 1".to_owned(),
            "use_source_date_epoch_as_buildtime 1".to_owned(),
        ];
        let defined = macros.iter().flat_map(|definition| ["--define", definition]);
        run(packing("rpmbuild", tree)?.args(["--quiet", "-bb"]).args(defined).arg(spec))?;
        Ok(self.out.join(name))
    }

    /// Adds Debian's own parts to the tree.
    fn deb(&self, tree: &Path) -> Result<PathBuf> {
        let architecture = match ARCH {
            "x86_64" => "amd64",
            "aarch64" => "arm64",
            other => other,
        };
        let (package, usr, control) = (Path::new(PACKAGE), tree.join("usr"), tree.join("DEBIAN"));
        fs::rename(usr.join("share/zsh/site-functions"), usr.join("share/zsh/vendor-completions"))?;
        fs::copy("LICENSE", usr.join("share/doc/palisade/copyright"))?;
        write(&usr.join("share/palisade/apparmor/palisade"), fs::read(package.join("apparmor"))?)?;
        // AppArmor goes by path, so the launcher needs a name of its own, which a symlink is not.
        fs::create_dir_all(usr.join("libexec/palisade"))?;
        fs::hard_link(usr.join("bin/palisade"), usr.join("libexec/palisade/launcher"))?;

        let size =
            run(Command::new("du").args(["--summarize", "--apparent-size", "-k", "usr"]).current_dir(tree))?;
        let kib = size.trim_end_matches(|c: char| !c.is_ascii_digit());
        write(
            &control.join("control"),
            template("control")?.replace("@ARCHITECTURE@", architecture).replace("@KIB@", kib),
        )?;
        // So that the profile is switched on when AppArmor comes later, or becomes new enough.
        write(&control.join("triggers"), "interest-noawait /etc/apparmor.d/abi\n")?;
        let sums = "find usr -type f -print0 | LC_ALL=C sort -z | xargs -0 md5sum >DEBIAN/md5sums";
        run(Command::new("sh").args(["-c", sums]).current_dir(tree))?;
        for script in ["postinst", "prerm"] {
            fs::copy(package.join(script), control.join(script))?;
        }

        let file = self.out.join(format!("palisade_{VERSION}_{architecture}.deb"));
        // Ubuntu's dpkg would choose zstd, which Debian 11's cannot read.
        let compression = if self.uncompressed { "-Znone" } else { "-Zxz" };
        run(packing("dpkg-deb", tree)?
            .args([compression, "--root-owner-group", "--build"])
            .arg(tree)
            .arg(&file))?;
        Ok(file)
    }
}
