# shellcheck shell=bash disable=SC2154
# Sourced by submit and by the job, with POLYMATH_ROOT set: the site's settings, then launch/'s functions.

# shellcheck source=cluster/site.sh
source "$POLYMATH_ROOT/cluster/site.sh"
if [[ -n ${POLYMATH_SITE:-} ]]; then
  # shellcheck source=cluster/site.sh
  source "$POLYMATH_SITE" || exit 2
fi
# Module systems read unset variables.
set +u
load_modules
set -u
if [[ -n $gpu ]]; then export POLYMATH_CUDA=1; fi
# shellcheck source=launch/setup.sh
source "$POLYMATH_ROOT/launch/setup.sh"
# shellcheck source=launch/ranks.sh
source "$POLYMATH_ROOT/launch/ranks.sh"
