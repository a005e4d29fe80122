# `make lint` holds these files to the rules below, and to released.binpb. CONTRIBUTING.md says when
# that is made again.
version: v2
lint:
  use: [STANDARD]
  except:
    - SERVICE_SUFFIX  # A call reads Cluster/Get.
    - PACKAGE_NO_IMPORT_CYCLE  # pinnace.v1 has both ObjectMeta, which a kind holds, and Object.
  ignore_only:
    # People type a fault's type by hand, and each call answers with the faults in force.
    ENUM_VALUE_PREFIX: &faults [pinnace/v1/faults.proto]
    RPC_REQUEST_RESPONSE_UNIQUE: *faults
    RPC_REQUEST_STANDARD_NAME: *faults
    RPC_RESPONSE_STANDARD_NAME: *faults
  # Other projects' protocols, and formats that are not the API.
  ignore: [containerd, etcd, google, grpc, runtime, pinnace/config, pinnace/storage, pinnace/twin]
breaking:
  use: [FILE]
  # The protos of 0.1.0 have no package options. Drop this when released.binpb is made again.
  except:
    - FILE_SAME_GO_PACKAGE
    - FILE_SAME_JAVA_MULTIPLE_FILES
    - FILE_SAME_JAVA_OUTER_CLASSNAME
    - FILE_SAME_JAVA_PACKAGE
  ignore: [containerd, etcd, google, grpc, runtime, pinnace/twin]
