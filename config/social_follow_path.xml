<!--
  For Nav2's bt_navigator (Jazzy and later): Nav2 plans once a second, and social_planner drives.
  The one recovery is to wait, since spinning or backing up among people is no help.
-->
<root BTCPP_format="4" main_tree_to_execute="MainTree">
  <BehaviorTree ID="MainTree">
    <RecoveryNode number_of_retries="6">
      <PipelineSequence>
        <RateController hz="1.0">
          <ComputePathToPose goal="{goal}" path="{path}" planner_id="GridBased"
                             error_code_id="{compute_path_error_code}"/>
        </RateController>
        <!-- Python takes longer than the default of 20 ms to read a long path. -->
        <FollowPath server_name="social_planner/follow_path" server_timeout="500" path="{path}"
                    error_code_id="{follow_path_error_code}"/>
      </PipelineSequence>
      <ReactiveFallback>
        <GoalUpdated/>
        <Sequence>
          <ClearEntireCostmap service_name="global_costmap/clear_entirely_global_costmap"/>
          <Wait wait_duration="2.0"/>
        </Sequence>
      </ReactiveFallback>
    </RecoveryNode>
  </BehaviorTree>
</root>
