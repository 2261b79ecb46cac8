<?xml version="1.0"?>
<testsuites name="ibverify check" tests="2" failures="1" errors="0" skipped="0">
  <testsuite name="ibverify check" tests="2" failures="1" errors="0" skipped="0">
    <properties>
      <property name="ibverify" value="0.1.0" />
      <property name="verdict" value="1 requirement fails, 1 holds; static forwarding tables only" />
      <property name="seed" value="1" />
    </properties>
    <testcase name="route.credit-loop-free [sim]" classname="ibverify.route">
      <properties>
        <property name="requirements" value="route.credit-loop-free" />
        <property name="rig" value="sim" />
      </properties>
      <failure message="1 credit loop on one VL" type="route.credit-loop-free">1 credit loop on one VL
8 links can wait for each other forever, from L1_1 port 4 on
  L1_1 port 4 waits for L2_1 port 3, as H2 port 1 sends to lid 12 (H11 port 1)
  L2_1 port 3 waits for L3_1 port 3, as H0 port 1 sends to lid 10 (H9 port 1)
  L3_1 port 3 waits for L2_5 port 2, as H0 port 1 sends to lid 10 (H9 port 1)
  L2_5 port 2 waits for L1_5 port 3, as H0 port 1 sends to lid 10 (H9 port 1)
  L1_5 port 3 waits for L2_4 port 3, as H10 port 1 sends to lid 4 (H3 port 1)
  L2_4 port 3 waits for L3_0 port 1, as H8 port 1 sends to lid 2 (H1 port 1)
  L3_0 port 1 waits for L2_0 port 2, as H8 port 1 sends to lid 2 (H1 port 1)
  L2_0 port 2 waits for L1_1 port 4, as H8 port 1 sends to lid 2 (H1 port 1)
see: ibverify trace examples/credit-loop --from 0x0002c90000100005 --to 12
This assumes one VL. If the routing engine spreads paths over SLs (lash, dfsssp, nue, torus-2QoS), add a path SL file and the SL2VL dump to the evidence: `ibverify snapshot` saves both.
see route.credit-loop-free in docs/requirements.md
</failure>
    </testcase>
    <testcase name="route.balanced [sim]" classname="ibverify.route">
      <properties>
        <property name="requirements" value="route.balanced" />
        <property name="rig" value="sim" />
      </properties>
      <system-out>the busiest link has 28 routes, against a lower bound of 28
max_destinations_per_link = 14
max_routes_per_link = 28
lower_bound = 28
</system-out>
    </testcase>
  </testsuite>
</testsuites>
