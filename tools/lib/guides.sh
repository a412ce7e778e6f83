# shellcheck shell=bash disable=SC2154
# Runs the guides in vignettes/, and makes of them the files that an installed package has.

need_guide_tools() {
  need_debian_packages pandoc r-cran-rmarkdown
  command -v pandoc >/dev/null || die "Building the guides needs pandoc. Install it."
  need_r_packages guide-packages rmarkdown
}

# render_guides FOLDER. Each runs in a process of its own, as it would for a reader.
render_guides() (
  local guide
  mkdir -p "$1"
  cp "$root"/vignettes/* "$1"
  cd "$1" || exit
  for guide in *.Rmd; do
    logged guide Rscript -e 'tools::buildVignette(commandArgs(TRUE), clean = FALSE)' "$guide"
  done
  ! grep '#&gt; Warning' ./*.html >&2 || die "A guide gives a warning."
)

# build_guides FOLDER: with the torch that R finds. The files are to be copied over that package.
# R writes the indices only as it installs, so it is given the package's pages and no code.
build_guides() {
  local out=$1 stage=$1/stage
  say "Running the guides"
  rm -rf "$out"
  mkdir -p "$stage/torch/inst/doc" "$stage/library" "$out/Meta" "$out/html"
  render_guides "$stage/rendered"
  cp -R "$root"/{DESCRIPTION,NAMESPACE,man,vignettes} "$stage/torch"
  cp "$stage"/rendered/*.{Rmd,html} "$stage/torch/inst/doc"
  (cd "$stage" && logged guide-index R CMD INSTALL --no-test-load --library=library torch)
  mv "$stage/library/torch/doc" "$out"
  mv "$stage/library/torch/Meta/vignette.rds" "$out/Meta"
  mv "$stage/library/torch/html/00Index.html" "$out/html"
  rm -rf "$stage"
}

# Sets $guides to those of the checkout's build.
need_guides() {
  local key
  guides=$build/guides$r_suffix
  need_build
  need_guide_tools
  key=$(hash_text "$(<"$build/stamps/package$r_suffix")" "$(hash_files vignettes tools/lib/guides.sh)")
  locked "$build/guides-lock" when_stale "guides$r_suffix" "$key" build_guides "$guides"
}
