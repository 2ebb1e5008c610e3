module otlp

go 1.24

require (
	go.opentelemetry.io/proto/otlp v1.12.0
	google.golang.org/protobuf v1.36.12
)
