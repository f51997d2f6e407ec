// Package release builds the module archive, and tests how reconsim installs
// outside its checkout.
//
// It works on the checkout's last commit, so changes that are not committed are
// left out. Its tests have the build tag "release": they need git and the
// module proxy, and leave the versions that they make in the module cache.
package release
