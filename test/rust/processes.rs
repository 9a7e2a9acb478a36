//! Several processes, through the library.

use std::sync::mpsc::channel;
use std::time::Duration;

use hlo::{CompileOptions, Context, Executable, Feed, Result, Tensor};

/// Each process adds what its host feeds it to its input, and feeds back the sum over all processes.
const RELAY: &str = r#"
func.func @main(%x: tensor<i32>, %token: !stablehlo.token) -> tensor<i32> {
  %in:2 = "stablehlo.infeed"(%token) : (!stablehlo.token) -> (tensor<i32>, !stablehlo.token)
  %own = stablehlo.add %x, %in#0 : tensor<i32>
  %sum = "stablehlo.cross-replica-sum"(%own) {replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>}
      : (tensor<i32>) -> tensor<i32>
  %out = "stablehlo.outfeed"(%sum, %in#1) : (tensor<i32>, !stablehlo.token) -> !stablehlo.token
  return %own : tensor<i32>
}"#;

fn relay(timeout: Duration) -> Result<Executable> {
    let mut options = CompileOptions::default();
    (options.replicas, options.peer_timeout) = (Some(2), timeout);
    Context::new().parse("relay.mlir", RELAY)?.compile_with(&options)
}

#[test]
fn feeds_connect_each_process_to_channels() -> Result<()> {
    let (executable, (outfeed, sums)) = (relay(Duration::from_secs(60))?, channel());
    let feed = |value: i32| {
        let (sender, infeed) = channel();
        sender.send(Tensor::scalar(value).unwrap()).unwrap();
        Feed { infeed: Some(infeed), outfeed: Some(outfeed.clone()) }
    };
    let (first, second) = (Tensor::scalar(1)?, Tensor::scalar(2)?);
    let results = executable.call_each(&[&[first.view()], &[second.view()]], vec![feed(10), feed(20)])?;
    assert_eq!(results, [[Tensor::scalar(11)?], [Tensor::scalar(22)?]]);
    assert_eq!(sums.try_iter().collect::<Vec<_>>(), vec![Tensor::scalar(33)?; 2]);
    Ok(())
}

#[test]
fn a_silent_host_ends_the_call_at_the_timeout() -> Result<()> {
    let (_senders, feeds): (Vec<_>, Vec<_>) = [channel(), channel()]
        .into_iter()
        .map(|(sender, infeed)| (sender, Feed { infeed: Some(infeed), outfeed: None }))
        .unzip();
    let error = relay(Duration::from_millis(50))?.call_each(&[&[Tensor::scalar(1)?.view()]], feeds).unwrap_err();
    assert!(error.message.contains("gave up after 50ms of waiting for the host in infeed"), "{error}");
    assert_eq!(error.location.as_deref(), Some("relay.mlir:3:11"));
    Ok(())
}
