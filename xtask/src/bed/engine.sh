# Runs the private Docker engine. The caller has made new network and mount namespaces,
# and the working directory is the engine's data directory.
set -eu

ip link set lo up
# GNS3 always connects to /var/run/docker.sock.
mount -t tmpfs tmpfs /run
# A new sysfs lists this namespace's interfaces. It would hide the cgroup mounts, so they are moved onto it.
mkdir /run/cgroup
mount --rbind /sys/fs/cgroup /run/cgroup
mount -t sysfs sysfs /sys
mount --move /run/cgroup /sys/fs/cgroup

cat >containerd.toml <<END
version = 2
root = "$PWD/containerd"
disabled_plugins = ["io.containerd.grpc.v1.cri", "io.containerd.internal.v1.opt"]
END
echo '{}' >daemon.json
containerd --config containerd.toml &
until [ -S /run/containerd/containerd.sock ]; do
    kill -0 $!
    sleep 0.05
done
# A relative cgroup parent keeps the containers within the caller's limits. The keeper removes the cgroups by this name.
exec dockerd --config-file daemon.json --containerd /run/containerd/containerd.sock --data-root "$PWD/docker" \
    --cgroup-parent "${PWD##*/}" --bridge none --iptables=false --ip6tables=false --ip-forward=false --ip-masq=false
