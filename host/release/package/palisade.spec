# The files are laid out already, and are packed as they are.
%global __os_install_post %{nil}
%global debug_package %{nil}
%global _build_id_links none

Name: palisade
Version: @VERSION@
Release: 1
Summary: Terminal coding agent whose tools are sandboxed
License: MIT
Requires: bash
Recommends: ca-certificates, git
AutoReqProv: no

%description
Palisade has a language model read, change and test a project. Its tools
are WebAssembly components, and its commands run under Landlock and seccomp.

%install
cp -a "%{tree}/." "%{buildroot}"

%files
/usr/bin/palisade
/usr/share/bash-completion/completions/palisade
/usr/share/fish/vendor_completions.d/palisade.fish
/usr/share/zsh/site-functions/_palisade
%doc /usr/share/doc/palisade
%doc /usr/share/man/man1/palisade.1.gz
