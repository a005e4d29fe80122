# `make lint` holds these files to the rules below, and to released.binpb. CONTRIBUTING.md says when
# that is made again.
version: v2
lint:
  use: [STANDARD]
  # Other projects' protocols, and formats that are not the API.
  ignore: [containerd, etcd, google, runtime, pinnace/config, pinnace/storage, pinnace/twin]
breaking:
  use: [FILE]
  ignore: [containerd, etcd, google, runtime, pinnace/twin]
