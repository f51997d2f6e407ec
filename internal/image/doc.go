// Package image reads what a project's Dockerfile gives its operator: files, variables and a command line.
//
// Nothing is built. RUN is passed over, so an image has only those of the project's files
// that COPY and ADD bring into it, directly or through earlier stages. A base image is taken
// for empty, and the project's root for the context of the build.
//
// BuildKit's parser is not used, since its module would raise many dependencies of every operator that is built with this one.
package image
