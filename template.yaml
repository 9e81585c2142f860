AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: searchport - web search, page reading and cited research for AI agents, through one MCP endpoint

# No secret is a parameter. `searchport setup` writes provider keys to SSM, under the SecretsPath output.
Parameters:
  DailyUsd:
    Type: Number
    Default: 25
    MinValue: 0
    Description: Cap on all provider spend per UTC day, in dollars
  ProviderOrder:
    Type: String
    Default: ""
    Description: Failover order, such as serper,tavily. Empty means every provider that has a key
  Tools:
    Type: String
    Default: ""
    AllowedPattern: "(|all|chatgpt|((search(_(many|rag_context|web|images|videos|news|shopping|places|scholar|patents))?|autocomplete|refine|scrape|fetch|resolve_links|deep_research|get_job|status)[, ]*)+)"
    ConstraintDescription: must be all, chatgpt, or tool names such as search,scrape
    Description: What tools/list shows when the URL has no ?tools=, such as search,scrape
  AllowedOrigins:
    Type: String
    Default: ""
    AllowedPattern: "([a-z-]+://[^*, /]+/?[, ]*)*"
    ConstraintDescription: must list each origin with its scheme and no wildcard, such as https://app.example
    Description: Browser origins that may call the endpoint, such as https://app.example
  OAuth:
    Type: String
    Default: "false"
    AllowedValues: ["true", "false"]
    Description: Offer OAuth sign-in, which ChatGPT needs
  AgentCore:
    Type: String
    Default: "false"
    AllowedValues: ["true", "false"]
    Description: Search through Bedrock AgentCore, billed by AWS for each search
  BedrockModel:
    Type: String
    Default: ""
    AllowedPattern: "[a-z0-9.:-]*"
    ConstraintDescription: must be the id of a model or an inference profile, not an ARN
    Description: Bedrock model for research, such as us.amazon.nova-2-lite-v1:0. Empty means none
  Monitoring:
    Type: String
    Default: "false"
    AllowedValues: ["true", "false"]
    Description: Add metrics, a dashboard and alarms, which are billed by the month
  RequestsPerSecond:
    Type: Number
    Default: 50
    MinValue: 1
    Description: Steady rate above which the API answers 429
  BurstRequests:
    Type: Number
    Default: 100
    MinValue: 1
    Description: Requests that the API takes at once
  LogLevel:
    Type: String
    Default: info
    AllowedValues: [debug, info, warning, error]
    Description: Only debug logs queries
  LogDays:
    Type: Number
    Default: 14
    AllowedValues: [1, 3, 7, 14, 30, 90, 180, 365]
    Description: How long logs are kept
  Architecture:
    Type: String
    Default: arm64
    AllowedValues: [arm64, x86_64]
    Description: For sam local on an x86 machine, through --config-env x86. Deploy with the default

Conditions:
  UsesAgentCore: !Equals [!Ref AgentCore, "true"]
  UsesBedrock: !Not [!Equals [!Ref BedrockModel, ""]]
  Monitored: !Equals [!Ref Monitoring, "true"]

Globals:
  Function:
    Runtime: python3.13
    Handler: app.handler
    Architectures: [!Ref Architecture]
    Layers: [!Ref SharedLayer]
    Environment:
      Variables:
        SEARCH_TABLE: !Ref Table
        SEARCH_SECRETS_PATH: !Sub /searchport/${AWS::StackName}
        SEARCH_DAILY_USD: !Ref DailyUsd
        SEARCH_PROVIDER_ORDER: !Ref ProviderOrder
        SEARCH_AGENTCORE: !Ref AgentCore
        BEDROCK_MODEL: !Ref BedrockModel
        SEARCH_METRICS: !Ref Monitoring
        SERPER_MCP_LOG_LEVEL: !Ref LogLevel
        POWERTOOLS_SERVICE_NAME: !Ref AWS::StackName

Resources:
  Api:
    Type: AWS::Serverless::HttpApi
    Properties:
      DefaultRouteSettings:
        ThrottlingRateLimit: !Ref RequestsPerSecond
        ThrottlingBurstLimit: !Ref BurstRequests

  EndpointFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/endpoint
      MemorySize: 768
      Timeout: 29
      Role: !GetAtt EndpointRole.Arn
      LoggingConfig:
        LogGroup: !Ref EndpointLogs
      Environment:
        Variables:
          SEARCH_TOOLS: !Ref Tools
          SEARCH_ALLOWED_ORIGINS: !Ref AllowedOrigins
          SEARCH_OAUTH: !Ref OAuth
          SEARCH_JOB_MACHINE: !Ref JobMachine
          # Empty means unset. `sam local` takes from env.json only the names that are declared here.
          SERPER_MCP_AUTH_TOKEN: ""
          SERPER_API_KEY: ""
          TAVILY_API_KEY: ""
          BRAVE_API_KEY: ""
          EXA_API_KEY: ""
          FIRECRAWL_API_KEY: ""
          GITHUB_SEARCH_TOKEN: ""
          SEARXNG_BASE_URL: ""
          OPENROUTER_API_KEY: ""
          GEMINI_API_KEY: ""
      Events:
        # Every path, since OAuth's are at the host's root. The function checks keys itself.
        Everything:
          Type: HttpApi
          Properties:
            ApiId: !Ref Api

  JobFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/jobs
      MemorySize: 1024
      Timeout: 300
      Role: !GetAtt JobRole.Arn
      LoggingConfig:
        LogGroup: !Ref JobLogs

  SharedLayer:
    Type: AWS::Serverless::LayerVersion
    Properties:
      ContentUri: shared
      CompatibleRuntimes: [python3.13]
      CompatibleArchitectures: [!Ref Architecture]
      RetentionPolicy: Delete
    Metadata:
      BuildMethod: makefile
      BuildArchitecture: !Ref Architecture
      # sam does not tell make the architecture, so it is told by the folder that it runs in.
      WorkingDirectory: !Sub shared/platforms/${Architecture}

  # It holds the caller keys, so it outlives a replacement and the stack itself.
  Table:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: Retain
    UpdateReplacePolicy: Retain
    Properties:
      DeletionProtectionEnabled: true
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions:
        - {AttributeName: pk, AttributeType: S}
        - {AttributeName: sk, AttributeType: S}
      KeySchema:
        - {AttributeName: pk, KeyType: HASH}
        - {AttributeName: sk, KeyType: RANGE}
      TimeToLiveSpecification: {AttributeName: expires, Enabled: true}

  JobMachine:
    Type: AWS::Serverless::StateMachine
    Properties:
      Type: STANDARD
      DefinitionUri: functions/jobs/job.asl.json
      DefinitionSubstitutions:
        JobFunctionArn: !GetAtt JobFunction.Arn
      Role: !GetAtt MachineRole.Arn

  EndpointLogs:
    Type: AWS::Logs::LogGroup
    Properties:
      RetentionInDays: !Ref LogDays

  JobLogs:
    Type: AWS::Logs::LogGroup
    Properties:
      RetentionInDays: !Ref LogDays

  FunctionPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: What both searchport functions may do
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action:
              - dynamodb:GetItem
              - dynamodb:BatchGetItem
              - dynamodb:PutItem
              - dynamodb:UpdateItem
              - dynamodb:DeleteItem
              - dynamodb:Query
            Resource: !GetAtt Table.Arn
          - Effect: Allow
            Action: ssm:GetParametersByPath
            Resource:
              - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/searchport/${AWS::StackName}
              - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/searchport/${AWS::StackName}/*
          - !If
            - UsesAgentCore
            - Effect: Allow
              Action: bedrock-agentcore:InvokeWebSearch
              Resource: !Sub arn:${AWS::Partition}:bedrock-agentcore:${AWS::Region}:aws:tool/web-search.v1
            - !Ref AWS::NoValue

  EndpointRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: sts:AssumeRole}
      ManagedPolicyArns: [!Ref FunctionPolicy]
      Policies:
        - PolicyName: endpoint
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt EndpointLogs.Arn
              - Effect: Allow
                Action: states:StartExecution
                Resource: !Ref JobMachine

  JobRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: sts:AssumeRole}
      ManagedPolicyArns: [!Ref FunctionPolicy]
      Policies:
        - PolicyName: jobs
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt JobLogs.Arn
        - !If
          - UsesBedrock
          - PolicyName: bedrock
            PolicyDocument:
              Version: "2012-10-17"
              Statement:
                - Effect: Allow
                  Action: bedrock:InvokeModel
                  Resource:
                    - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}::foundation-model/${BedrockModel}
                    - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:inference-profile/${BedrockModel}
                    - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:project/*
                # A profile sends the request on to its model, in any Region.
                - Effect: Allow
                  Action: bedrock:InvokeModel
                  Resource: !Sub arn:${AWS::Partition}:bedrock:*::foundation-model/*
                  Condition:
                    StringEquals:
                      bedrock:InferenceProfileArn: !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:inference-profile/${BedrockModel}
          - !Ref AWS::NoValue

  MachineRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Principal: {Service: states.amazonaws.com}, Action: sts:AssumeRole}
      Policies:
        - PolicyName: steps
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: lambda:InvokeFunction
                Resource: !GetAtt JobFunction.Arn

  AlarmTopic:
    Type: AWS::SNS::Topic
    Condition: Monitored

  ServerErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: Monitored
    Properties:
      AlarmDescription: The API answered 5xx, so the endpoint function crashed or was throttled, or the table failed
      Namespace: AWS/ApiGateway
      MetricName: 5xx
      Dimensions: [{Name: ApiId, Value: !Ref Api}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      Threshold: 5
      ComparisonOperator: GreaterThanOrEqualToThreshold
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  ToolErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: Monitored
    Properties:
      AlarmDescription: Most tool calls have failed for 15 minutes
      Namespace: searchport
      MetricName: Errors
      Dimensions: [{Name: service, Value: !Ref AWS::StackName}]
      Statistic: Average
      Period: 300
      EvaluationPeriods: 3
      Threshold: 0.5
      ComparisonOperator: GreaterThanThreshold
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  JobErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: Monitored
    Properties:
      AlarmDescription: Job steps crashed or timed out
      Namespace: AWS/Lambda
      MetricName: Errors
      Dimensions: [{Name: FunctionName, Value: !Ref JobFunction}]
      Statistic: Sum
      Period: 900
      EvaluationPeriods: 1
      Threshold: 3
      ComparisonOperator: GreaterThanOrEqualToThreshold
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  Dashboard:
    Type: AWS::CloudWatch::Dashboard
    Condition: Monitored
    Properties:
      DashboardBody: !Sub |
        {"widgets": [
          {"type": "metric", "width": 12, "height": 6, "properties": {
            "title": "Calls", "region": "${AWS::Region}", "stat": "Sum", "metrics": [
              ["searchport", "Calls", "service", "${AWS::StackName}"],
              ["searchport", "CacheHits", "service", "${AWS::StackName}"],
              ["searchport", "Errors", "service", "${AWS::StackName}"]]}},
          {"type": "metric", "width": 12, "height": 6, "properties": {
            "title": "Latency", "region": "${AWS::Region}", "metrics": [
              ["searchport", "Latency", "service", "${AWS::StackName}", {"stat": "p50"}],
              ["searchport", "Latency", "service", "${AWS::StackName}", {"stat": "p95"}]]}},
          {"type": "metric", "width": 12, "height": 6, "properties": {
            "title": "Provider trouble", "region": "${AWS::Region}", "stat": "Sum", "metrics": [
              ["searchport", "Failovers", "service", "${AWS::StackName}"],
              ["searchport", "Hedges", "service", "${AWS::StackName}"]]}},
          {"type": "metric", "width": 12, "height": 6, "properties": {
            "title": "Provider spend, dollars an hour", "region": "${AWS::Region}", "stat": "Sum", "period": 3600,
            "metrics": [["searchport", "SpendUsd", "service", "${AWS::StackName}"]]}}
        ]}

Outputs:
  McpUrl:
    Description: The MCP endpoint. Run `uv run searchport setup` next
    Value: !Sub https://${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}/mcp
  TableName:
    Description: Holds caller keys, usage, caches and jobs. It is kept when the stack is deleted
    Value: !Ref Table
  SecretsPath:
    Description: SSM path of the provider keys
    Value: !Sub /searchport/${AWS::StackName}
  EndpointFunctionName:
    Description: The function behind the endpoint
    Value: !Ref EndpointFunction
  AlarmTopicArn:
    Condition: Monitored
    Description: Subscribe to this topic to hear of alarms
    Value: !Ref AlarmTopic
