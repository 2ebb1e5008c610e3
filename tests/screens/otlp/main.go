// Writes the descriptors of OpenTelemetry's protocol to standard output, as a FileDescriptorSet.
package main

import (
	"log"
	"os"

	common "go.opentelemetry.io/proto/otlp/common/v1"
	logs "go.opentelemetry.io/proto/otlp/logs/v1"
	metrics "go.opentelemetry.io/proto/otlp/metrics/v1"
	resource "go.opentelemetry.io/proto/otlp/resource/v1"
	trace "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
)

func main() {
	var set descriptorpb.FileDescriptorSet
	for _, file := range []protoreflect.FileDescriptor{
		common.File_opentelemetry_proto_common_v1_common_proto,
		resource.File_opentelemetry_proto_resource_v1_resource_proto,
		logs.File_opentelemetry_proto_logs_v1_logs_proto,
		metrics.File_opentelemetry_proto_metrics_v1_metrics_proto,
		trace.File_opentelemetry_proto_trace_v1_trace_proto,
	} {
		set.File = append(set.File, protodesc.ToFileDescriptorProto(file))
	}
	data, err := proto.Marshal(&set)
	if err != nil {
		log.Fatal(err)
	}
	if _, err := os.Stdout.Write(data); err != nil {
		log.Fatal(err)
	}
}
