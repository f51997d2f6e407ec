<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="reconsim" tests="5" failures="1" errors="1">
  <testsuite name="create" tests="1" failures="0" errors="0">
    <properties>
      <property name="seed" value="41"></property>
      <property name="runs" value="1200"></property>
      <property name="digest" value="62a441bf84d89a5eccd3442d65c09c64"></property>
    </properties>
    <testcase name="create" classname="reconsim">
      <system-out>PASSED  create: no findings in 1,200 runs from seed 41&#xA;  explored     20 distinct schedules, 2 end states, 256,800 moves&#xA;  converged    median 160ms, worst 2m43s of virtual time&#xA;  faults       crash 400, lag 3,600&#xA;  never fired  conflict&#xA;  controller   webapp: 37,200 reconciles, 10,800 writes&#xA;  mode         standard, go1.25.0&#xA;  digest       62a441bf84d89a5eccd3442d65c09c64&#xA;</system-out>
    </testcase>
  </testsuite>
  <testsuite name="wasteful" tests="1" failures="0" errors="0">
    <properties>
      <property name="seed" value="41"></property>
      <property name="runs" value="100"></property>
      <property name="digest" value="b22e60c705a8dcd07d58f740e7d27d51"></property>
    </properties>
    <testcase name="wasteful" classname="reconsim">
      <system-out>PASSED  wasteful: no findings, 1 warning in 100 runs from seed 41&#xA;  warning      no-op-write: webapp updates Service shop with no change (seed 41)&#xA;  note         the controller &#34;sync&#34; has a request type of its own, so its reconciles are not moves&#xA;  explored     20 distinct schedules, 2 end states, 21,400 moves&#xA;  converged    median 160ms, worst 2m43s of virtual time&#xA;  faults       crash 33, lag 300&#xA;  never fired  conflict&#xA;  controller   webapp: 3,100 reconciles, 900 writes&#xA;  mode         standard, go1.25.0&#xA;  digest       b22e60c705a8dcd07d58f740e7d27d51&#xA;</system-out>
    </testcase>
  </testsuite>
  <testsuite name="scale-up" tests="1" failures="1" errors="0">
    <properties>
      <property name="seed" value="41"></property>
      <property name="runs" value="200"></property>
      <property name="digest" value="c0fa6b04aa63cbad66a1a382e6677674"></property>
    </properties>
    <testcase name="scale-up" classname="reconsim">
      <failure type="divergence" message="WebApp shop ends with 2 Pods, and with 1 in every undisturbed run">FAILED  scale-up: 2 findings in 200 runs from seed 41&#xA;&#xA;  divergence: WebApp shop ends with 2 Pods, and with 1 in every undisturbed run&#xA;    In 12 of 200 runs, first with seed 57. Shrunk to 1 fault.&#xA;&#xA;             0.000s  user          applies WebApp shop&#xA;             0.004s  webapp        | scaling up have=0 want=1&#xA;                                   creates Pod shop-x7k2p&#xA;    fault    0.005s  Pod informer  is held back for 61s&#xA;    stale 1m01.000s  webapp        lists Pods from a cache at version 4 of 7&#xA;                                   and creates Pod shop-9qv4d&#xA;&#xA;     Pod default/shop-x7k2p&#xA;    +Pod default/shop-9qv4d&#xA;&#xA;    repeat: reconsim run scale-up.yaml --seed 57 --runs 1&#xA;    replay: replays/scale-up-divergence-57.replay.json&#xA;&#xA;  panic: webapp panicked: assignment to entry in nil map&#xA;    In 1 of 200 runs, with seed 90.&#xA;&#xA;    main.(*Reconciler).label(...)&#xA;    &#x9;controller.go:88&#xA;&#xA;    Not exactly repeatable. The first move that differed: move 12 was &#34;create Pod shop-b&#34;, and is now &#34;create Pod shop-a&#34;&#xA;    The operator may depend on map order, racing goroutines or crypto/rand: &#34;reconsim test&#34; runs it in exact mode, which repeats those too.&#xA;&#xA;  explored     20 distinct schedules, 2 end states, 42,800 moves&#xA;  converged    median 160ms, worst 2m43s of virtual time&#xA;  faults       crash 66, lag 600&#xA;  never fired  conflict&#xA;  controller   webapp: 6,200 reconciles, 1,800 writes&#xA;  mode         standard, go1.25.0&#xA;  digest       c0fa6b04aa63cbad66a1a382e6677674&#xA;</failure>
    </testcase>
  </testsuite>
  <testsuite name="known-bug" tests="1" failures="0" errors="0">
    <properties>
      <property name="seed" value="41"></property>
      <property name="runs" value="100"></property>
      <property name="digest" value="b22e60c705a8dcd07d58f740e7d27d51"></property>
    </properties>
    <testcase name="known-bug" classname="reconsim">
      <system-out>PASSED  known-bug: 1 expected finding in 100 runs from seed 41&#xA;&#xA;  stuck-deletion (expected): WebApp shop is still terminating&#xA;    In an undisturbed run, with no faults at all; seed 41.&#xA;&#xA;  explored     20 distinct schedules, 2 end states, 21,400 moves&#xA;  converged    median 160ms, worst 2m43s of virtual time&#xA;  faults       crash 33, lag 300&#xA;  never fired  conflict&#xA;  controller   webapp: 3,100 reconciles, 900 writes&#xA;  mode         standard, go1.25.0&#xA;  digest       b22e60c705a8dcd07d58f740e7d27d51&#xA;</system-out>
    </testcase>
  </testsuite>
  <testsuite name="endless" tests="1" failures="0" errors="1">
    <properties>
      <property name="seed" value="41"></property>
      <property name="runs" value="100"></property>
      <property name="digest" value="b22e60c705a8dcd07d58f740e7d27d51"></property>
    </properties>
    <testcase name="endless" classname="reconsim">
      <error type="budget" message="the run did not come to rest in 50,000 moves">INCONCLUSIVE  endless: no findings in 100 runs from seed 41&#xA;&#xA;  budget: the run did not come to rest in 50,000 moves&#xA;    In 2 of 100 runs, first with seed 77.&#xA;&#xA;  explored     20 distinct schedules, 2 end states, 21,400 moves&#xA;  converged    median 160ms, worst 2m43s of virtual time&#xA;  faults       crash 33, lag 300&#xA;  never fired  conflict&#xA;  controller   webapp: 3,100 reconciles, 900 writes&#xA;  mode         standard, go1.25.0&#xA;  digest       b22e60c705a8dcd07d58f740e7d27d51&#xA;</error>
    </testcase>
  </testsuite>
</testsuites>
