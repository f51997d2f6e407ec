package server

import (
	"bytes"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
)

const (
	// entryName is that of the one cluster, user and context in a kubeconfig of ours.
	entryName = "reconsim"
	// maxKubeconfig is far above the size of any that we write.
	maxKubeconfig = 64 << 10
	probeTimeout  = time.Second
)

// Kubeconfig returns the contents of a kubeconfig file for the cluster. It holds the token.
func (s *Server) Kubeconfig() []byte {
	data, err := clientcmd.Write(api.Config{
		Clusters:       map[string]*api.Cluster{entryName: {Server: s.access.url, CertificateAuthorityData: s.access.authority}},
		AuthInfos:      map[string]*api.AuthInfo{entryName: {Token: s.access.token}},
		Contexts:       map[string]*api.Context{entryName: {Cluster: entryName, AuthInfo: entryName}},
		CurrentContext: entryName,
	})
	if err != nil {
		panic(fmt.Sprintf("encoding the kubeconfig for %s: %v", s.access.url, err))
	}
	return data
}

// claimKubeconfig makes way for a new kubeconfig, so that whoever waits for the file never reads a
// stale one. It returns the path with links followed.
func claimKubeconfig(path string) (string, error) {
	if path == "" {
		return "", nil
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return path, nil
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", fmt.Errorf("%s is not a regular file: name a file for the kubeconfig", path)
	case info.Size() == 0:
		return path, nil
	}
	cluster, ours := readOwn(path)
	switch {
	case !ours:
		return "", fmt.Errorf("%s exists and is not a kubeconfig that reconsim wrote, so it is left alone: name another file", path)
	case answers(cluster):
		return "", fmt.Errorf("%s belongs to the cluster that is running at %s: stop that one, or name another file", path, cluster.Server)
	}
	return path, os.Remove(path)
}

// readOwn returns the cluster of a kubeconfig that holds what we wrote and no other entry.
func readOwn(path string) (cluster *api.Cluster, ours bool) {
	if info, err := os.Stat(path); err != nil || info.Size() > maxKubeconfig {
		return nil, false
	}
	config, err := clientcmd.LoadFromFile(path)
	if err != nil || len(config.Clusters) != 1 || len(config.AuthInfos) != 1 || len(config.Contexts) != 1 {
		return nil, false
	}
	cluster = config.Clusters[entryName]
	return cluster, cluster != nil && config.AuthInfos[entryName] != nil && config.Contexts[entryName] != nil && isOwnAuthority(cluster.CertificateAuthorityData)
}

// answers says whether the very server that a kubeconfig was written for is still there.
// One that is too busy to say so counts as there.
func answers(cluster *api.Cluster) bool {
	address, err := url.Parse(cluster.Server)
	if err != nil || address.Hostname() != loopback {
		return false
	}
	connection, err := tls.DialWithDialer(&net.Dialer{Timeout: probeTimeout}, "tcp", address.Host, trusting(cluster.CertificateAuthorityData))
	if err != nil {
		var late net.Error
		return errors.As(err, &late) && late.Timeout()
	}
	_ = connection.Close()
	return true
}

// writeKubeconfig makes the file appear whole, and readable by its owner alone.
func (s *Server) writeKubeconfig() error {
	if s.kubeconfig == "" {
		return nil
	}
	if err := writeAtomically(s.kubeconfig, s.Kubeconfig()); err != nil {
		return fmt.Errorf("writing the kubeconfig %s: %w", s.kubeconfig, err)
	}
	return nil
}

func writeAtomically(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".kubeconfig-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// removeKubeconfig leaves a file that someone has since added to or replaced.
func (s *Server) removeKubeconfig() error {
	if cluster, ours := readOwn(s.kubeconfig); ours && bytes.Equal(cluster.CertificateAuthorityData, s.access.authority) {
		return os.Remove(s.kubeconfig)
	}
	return nil
}
