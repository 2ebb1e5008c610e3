// Speaks the runner protocol on Google.Protobuf and generated C# code.

namespace ConformanceRunner;

using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Text;
using Google.Protobuf;
using Google.Protobuf.Reflection;

internal static class Program
{
    // protoc gives each file a static class whose Descriptor property describes the file.
    private static readonly FileDescriptor[] Files =
    [
        .. typeof(Program).Assembly.GetTypes()
            .Concat(typeof(IMessage).Assembly.GetExportedTypes())
            .Where(type => type.IsAbstract && type.IsSealed)
            .Select(type => type.GetProperty("Descriptor")?.GetValue(null))
            .OfType<FileDescriptor>()
            .SelectMany(WithImports)
            .Distinct(),
    ];

    private static readonly TypeRegistry Types = TypeRegistry.FromFiles(Files);

    private static readonly FieldDescriptor[] ExtensionFields =
        [.. Files.SelectMany(file => ExtensionsIn(file.Extensions, file.MessageTypes))];

    private static readonly ExtensionRegistry Extensions = [.. ExtensionFields.Select(field => field.Extension)];
    private static readonly Walker Walker = new(ExtensionFields);

    private static readonly JsonFormatter Formatter = new(JsonFormatter.Settings.Default.WithTypeRegistry(Types));
    private static readonly JsonParser JsonReader = new(JsonParser.Settings.Default.WithTypeRegistry(Types));

    // The code of an imported file may lie in a package.
    private static IEnumerable<FileDescriptor> WithImports(FileDescriptor file) => file.Dependencies.Prepend(file);

    private static IEnumerable<FieldDescriptor> ExtensionsIn(ExtensionCollection own, IList<MessageDescriptor> types) =>
        own.UnorderedExtensions.Concat(types.SelectMany(type => ExtensionsIn(type.Extensions, type.NestedTypes)));

    private static Handler HandlerOf<T>(MessageDescriptor type) where T : IMessage<T>, new()
    {
        var parser = ((MessageParser<T>)type.Parser).WithExtensionRegistry(Extensions);
        // ToString prints ProtoJSON, except that it knows no types to expand an Any with.
        var mayHoldAny = TypeRegistry.FromFiles(type.File).Find("google.protobuf.Any") is not null;
        return (operation, input, argument) =>
        {
            if (operation == "descriptor")
            {
                return new(Status.Done, type.File.SerializedData.ToByteArray());
            }
            var message = operation switch
            {
                "build" => (T)Walker.Fill(new T(), Notation.Parse(input)),
                "from-json" => JsonReader.Parse<T>(Encoding.UTF8.GetString(input)),
                _ => parser.ParseFrom(input),
            };
            switch (operation)
            {
                case "roundtrip" or "build" or "from-json":
                    return new(Status.Done, message.ToByteArray());
                case "read":
                    return new(Status.Done, Encoding.ASCII.GetBytes(Walker.Report(message)));
                case "equal":
                    var other = parser.ParseFrom(argument);
                    var hashes = message.GetHashCode() == other.GetHashCode() ? "same-hash" : "other-hash";
                    return new(Status.Done, [], $"{(message.Equals(other) ? "equal" : "unequal")} {hashes}");
                case "merge":
                    message.MergeFrom(parser.ParseFrom(argument));
                    return new(Status.Done, message.ToByteArray());
                case "clone":
                    var clone = message.Clone();
                    return new(Status.Done, clone.ToByteArray(), clone.Equals(message) ? "equal" : "unequal");
                case "size":
                    var size = message.CalculateSize();
                    return new(Status.Done, message.ToByteArray(), size.ToString());
                case "to-json":
                    var json = mayHoldAny ? Formatter.Format(message) : message.ToString()!;
                    return new(Status.Done, Encoding.UTF8.GetBytes(json));
                default:
                    return new(Status.Skipped, [], $"no operation {operation}");
            }
        };
    }

    // Clone and MergeFrom exist only on the generic interface, so the class must become a type argument.
    private static Handler HandlerFor(string typeName) =>
        Types.Find(typeName) is { Parser: not null } type
            ? (Handler)typeof(Program)
                .GetMethod(nameof(HandlerOf), BindingFlags.NonPublic | BindingFlags.Static)!
                .MakeGenericMethod(type.ClrType)
                .Invoke(null, [type])!
            : (_, _, _) => new(Status.Skipped, [], $"no generated class for {typeName}");

    private static void Main() => Protocol.Serve(HandlerFor);
}
